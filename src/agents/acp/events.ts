import { z } from 'zod';
import { parseJson } from '../../support/json.js';
import type { AgentEvent, LineReader } from '../adapter.js';

const textSchema = z.object({ text: z.string() }).catch({ text: '' });

/** A command, or the name of a subagent. */
const inputSchema = z.union([
  z.object({ command: z.string() }).transform(({ command }) => command),
  z.object({ subagent_type: z.string() }).transform(({ subagent_type }) => `subagent ${subagent_type}`),
  z.object({ agent_type: z.string() }).transform(({ agent_type }) => `subagent ${agent_type}`),
]);

const updateSchema = z.discriminatedUnion('sessionUpdate', [
  z.object({ sessionUpdate: z.literal('agent_message_chunk'), content: textSchema }),
  z.object({
    sessionUpdate: z.enum(['tool_call', 'tool_call_update']),
    toolCallId: z.string(),
    status: z.string().nullish(),
    kind: z.string().nullish(),
    title: z.string().nullish(),
    rawInput: inputSchema.optional().catch(undefined),
    content: z.array(z.object({ content: textSchema }).catch({ content: { text: '' } })).catch([]),
  }),
]);

const messageSchema = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  method: z.string().optional(),
  params: z
    .object({ update: z.unknown().optional(), toolCall: z.looseObject({}).optional() })
    .optional()
    .catch(undefined),
});

type Update = z.infer<typeof updateSchema>;
type ToolUpdate = Exclude<Update, { sessionUpdate: 'agent_message_chunk' }>;

/** The responses to `initialize` and to the opening of the session. Updates before them replay the history. */
const OPENING_RESPONSES = 2;
/** In place of the protocol's error, Gemini CLI prints this and waits. No text of a model's stands outside a message. */
const ASKS_TO_SIGN_IN = /visit the following URL to authorize/;
const NOT_SIGNED_IN = { cause: 'auth', message: 'The agent asks to be signed in.' } as const;
export const LONGEST_MESSAGE = 2 ** 20;

const KINDS: Record<string, string> = {
  execute: 'Shell',
  read: 'Read',
  edit: 'Edit',
  search: 'Search',
  fetch: 'Fetch',
};

interface ReaderState {
  responses: number;
  saying: string;
  /** Each call that has not ended, as far as it is known. */
  calls: Map<string, ToolUpdate & { isAnnounced: boolean }>;
}

/** Reads what an agent says and does. How its turn ended is for the dialogue to tell. */
export function acpReader(): LineReader {
  const state: ReaderState = { responses: 0, saying: '', calls: new Map() };
  return (text) => {
    const { data: message } = messageSchema.safeParse(parseJson(text));
    if (message === undefined) return ASKS_TO_SIGN_IN.test(text) ? [{ type: 'stalled', failure: NOT_SIGNED_IN }] : [];
    if (message.method === undefined && message.id !== undefined) {
      state.responses++;
      return said(state);
    }
    // Some agents name a call only when they ask leave for it.
    const asked = message.params?.toolCall && {
      ...message.params.toolCall,
      sessionUpdate: 'tool_call',
      status: 'in_progress',
    };
    const { data: update } = updateSchema.safeParse(asked ?? message.params?.update);
    if (update === undefined || state.responses < OPENING_RESPONSES) return [];
    if (update.sessionUpdate !== 'agent_message_chunk') return [...said(state), ...toolEvents(update, state)];
    state.saying = (state.saying + update.content.text).slice(-LONGEST_MESSAGE);
    return [];
  };
}

function said(state: ReaderState): AgentEvent[] {
  const text = state.saying.trim();
  state.saying = '';
  return text === '' ? [] : [{ type: 'said', text }];
}

/** A call is announced once its input is known, which may be several updates after its first. */
function toolEvents(update: ToolUpdate, { calls }: ReaderState): AgentEvent[] {
  const { toolCallId: id, status } = update;
  const known = calls.get(id);
  const [kind, title, rawInput] = [
    update.kind ?? known?.kind,
    update.title ?? known?.title,
    update.rawInput ?? known?.rawInput,
  ];
  const content = update.content.length > 0 ? update.content : (known?.content ?? []);
  const isAnnounced = rawInput !== undefined || (status ?? 'pending') !== 'pending' || known?.isAnnounced === true;
  calls.set(id, { ...update, kind, title, rawInput, content, isAnnounced });
  const detail = rawInput ?? title ?? '';
  const started: AgentEvent[] =
    isAnnounced && !known?.isAnnounced ? [{ type: 'tool_started', id, tool: KINDS[kind ?? ''] ?? 'Tool', detail }] : [];
  if (status !== 'completed' && status !== 'failed') return started;
  calls.delete(id);
  const output = content.map((each) => each.content.text).join('\n');
  return [...started, { type: 'tool_finished', id, output, failed: status === 'failed' }];
}
