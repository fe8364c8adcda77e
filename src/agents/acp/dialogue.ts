import type * as Acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { AgentFailure } from '../../core/format/attempts.js';
import { swallow } from '../../support/debug.js';
import { parseJson } from '../../support/json.js';
import type { McpServer } from '../abilities/mcp.js';
import { conversationIdSchema, type Dialogue, type FinalEvent, type LaunchRequest } from '../adapter.js';
import { LONGEST_MESSAGE } from './events.js';
import { failureOfRequest } from './failures.js';
import { reminderOf, resultIn } from './result.js';

interface DialogueSettings
  extends Pick<LaunchRequest, 'role' | 'effort' | 'prompt' | 'conversation' | 'resultSchema' | 'paths' | 'access'> {
  servers: readonly McpServer[];
}

type Cli = Parameters<Dialogue>[0];

interface Session {
  agent: Acp.ClientContext;
  settings: DialogueSettings;
  cli: Cli;
  /** What the agent has said since its last tool call. */
  lastMessage: string;
  isPrompted: boolean;
}

const REMINDERS = 2;
/** Updates that show the model at work. A message does not: an agent sends its notices as such before it has loaded anything. */
const SIGNS_OF_WORK = ['agent_thought_chunk', 'tool_call'];

const envelopeSchema = z.looseObject({ jsonrpc: z.literal('2.0') });
const usageSchema = z.object({ usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }) });

/** pilot's side of the protocol: it opens a session, gives the prompt, allows every tool, and asks for a result. */
export function acpDialogue(settings: DialogueSettings): Dialogue {
  return async (cli) => {
    // Imported late: it is slow to load, and most runs have no such agent.
    const { client, RequestError } = await import('@agentclientprotocol/sdk');
    let session: Session | undefined;
    try {
      const ending = await client({ name: 'pilot' })
        .onRequest('session/request_permission', async ({ params: { options } }) => {
          await cli.hasStarted();
          const option =
            options.find(({ kind }) => kind === 'allow_once') ?? options.find(({ kind }) => kind === 'allow_always');
          return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
        })
        .connectWith(
          streamOf(cli, (update) => session && follow(update, session)),
          (agent) => {
            session = { agent, settings, cli, lastMessage: '', isPrompted: false };
            return converse(session);
          },
        );
      cli.emit(ending);
    } catch (error) {
      // Otherwise the CLI has ended, and its exit tells why.
      if (error instanceof RequestError)
        cli.emit({ type: 'failed', failure: failureOfRequest(error, settings.role.tool) });
      else swallow(error);
    }
    cli.stdin.end();
  };
}

/**
 * Lines that are no messages, such as a banner, stay out. Updates go straight to `onUpdate`, so that each is taken
 * before the response that follows it, and one that this SDK does not know is no error.
 */
function streamOf({ stdin, lines }: Cli, onUpdate: (params: unknown) => void): Acp.Stream {
  async function* messages(): AsyncGenerator<Acp.AnyMessage> {
    for await (const line of lines) {
      const { data } = envelopeSchema.safeParse(parseJson(line));
      if (data?.method === 'session/update') onUpdate(data.params);
      else if (data !== undefined) yield data as Acp.AnyMessage;
    }
  }
  return {
    readable: (ReadableStream as unknown as { from<T>(source: AsyncIterable<T>): ReadableStream<T> }).from(messages()),
    writable: new WritableStream({ write: (message): void => void stdin.write(`${JSON.stringify(message)}\n`) }),
  };
}

const updateSchema = z.object({
  update: z.object({ sessionUpdate: z.string(), content: z.object({ text: z.string() }).catch({ text: '' }) }),
});

function follow(params: unknown, session: Session): void {
  const { sessionUpdate = '', content } = updateSchema.safeParse(params).data?.update ?? {};
  if (!session.isPrompted) return;
  if (SIGNS_OF_WORK.includes(sessionUpdate)) session.cli.hasStarted().catch(swallow);
  if (sessionUpdate === 'tool_call') session.lastMessage = '';
  if (sessionUpdate === 'agent_message_chunk')
    session.lastMessage = (session.lastMessage + content?.text).slice(-LONGEST_MESSAGE);
}

async function converse(session: Session): Promise<FinalEvent> {
  const { agent, settings, cli } = session;
  const sessionId = await open(session);
  if (typeof sessionId !== 'string') return { type: 'failed', failure: sessionId };
  let text = settings.prompt;
  for (let reminders = 0; ; reminders++) {
    Object.assign(session, { lastMessage: '', isPrompted: true });
    const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    // The broker counts the calls that pass through it, which is more exact.
    const usage = 'gateway' in settings.access ? undefined : usageSchema.safeParse(response).data?.usage;
    if (usage !== undefined) cli.emit({ type: 'spend', spend: { costUsd: null, ...usage } });
    const quote = session.lastMessage.trim().slice(-500);
    if (response.stopReason === 'refusal')
      return { type: 'failed', failure: { cause: 'refusal', message: quote || 'The model declined the request.' } };
    const result = resultIn(session.lastMessage, settings.resultSchema);
    if ('value' in result) return { type: 'result', value: result.value };
    if (reminders === REMINDERS) {
      const message = `${settings.role.tool} gave no usable result. ${result.complaint}${quote && `\nIt last said: ${quote}`}`;
      return { type: 'failed', failure: { cause: 'no_result', message } };
    }
    cli.emit({ type: 'notice', text: `Asking again for the result. ${result.complaint.split('\n')[0]}` });
    text = reminderOf(result.complaint);
  }
}

/** Gives the session's id. */
async function open({ agent, settings, cli }: Session): Promise<string | AgentFailure> {
  const { role, conversation, paths, servers } = settings;
  const { agentCapabilities: can } = await agent.request('initialize', { protocolVersion: 1, clientCapabilities: {} });
  const warn = (text: string): void =>
    cli.emit({ type: 'notice', text: `The agent of ${role.name} ${text}`, isWarning: true });
  const usable = servers.filter((server) => !('url' in server) || can?.mcpCapabilities?.http);
  for (const { name } of servers.filter((server) => !usable.includes(server)))
    warn(`takes no remote MCP server, so it works without ${name}.`);
  if (conversation !== null && !can?.loadSession)
    return { cause: 'lost_conversation', message: `The agent of ${role.name} cannot resume a conversation.` };

  const place = { cwd: paths.clone, mcpServers: usable.map(inProtocol) };
  const { sessionId, configOptions }: Acp.NewSessionResponse =
    conversation === null
      ? await agent.request('session/new', place)
      : {
          ...(await agent.request<Acp.LoadSessionResponse>('session/load', { ...place, sessionId: conversation })),
          sessionId: conversation,
        };
  if (can?.loadSession && conversationIdSchema.safeParse(sessionId).success)
    cli.emit({ type: 'conversation', id: sessionId });
  else warn('cannot resume a conversation, so each step starts a new one.');

  const choose = (category: string, value: string | null): Promise<boolean> =>
    select(
      agent,
      sessionId,
      configOptions?.find((each) => each.category === category),
      value,
    );
  // Given a name that it does not know, one agent would send the code to a free model of its maker's.
  if (!('gateway' in settings.access) && !(await choose('model', role.model)))
    return { cause: 'bad_model', message: `${role.tool} has no model ${role.model}.` };
  await choose('thought_level', settings.effort);
  return sessionId;
}

/** False when the agent lists its choices, and this is none of them. */
async function select(
  agent: Acp.ClientContext,
  sessionId: string,
  option: Acp.SessionConfigOption | undefined,
  value: string | null,
): Promise<boolean> {
  if (value === null || option?.type !== 'select') return true;
  const offered = option.options.flatMap((each) => ('options' in each ? each.options : each));
  if (!offered.some((each) => each.value === value)) return false;
  if (option.currentValue !== value)
    await agent.request('session/set_config_option', { sessionId, configId: option.id, value });
  return true;
}

function inProtocol(server: McpServer): Acp.McpServer {
  const listed = (table: Record<string, string>): Acp.EnvVariable[] =>
    Object.entries(table).map(([name, value]) => ({ name, value }));
  return 'url' in server
    ? { ...server, type: 'http', headers: listed(server.headers) }
    : { ...server, env: listed(server.env) };
}
