import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { systemPromptIn } from '../system-prompt.js';
import { type Frame, type ModelCall, type QuotaWindow, TOKENS, type Wire, type WireError } from './wire.js';

const textSchema = z
  .union([z.string(), z.array(z.object({ text: z.string().default('') }))])
  .catch('')
  .transform((parts) => (typeof parts === 'string' ? parts : parts.map(({ text }) => text).join('\n')));

const itemSchema = z.object({
  type: z.string().default('message'),
  role: z.string().optional(),
  call_id: z.string().optional(),
  content: textSchema,
  output: textSchema,
});

const requestSchema = z.object({ input: z.array(itemSchema) });

type Item = z.infer<typeof itemSchema>;

const LONGEST_WAIT = 300_000;

/** OpenAI's Responses API, as Codex speaks it. */
export const responsesWire: Wire = {
  path: '/responses',
  read,
  quotaHeaders,
  usageLimit,
  overloaded: {
    status: 503,
    error: { type: 'server_error', code: 'server_is_overloaded', message: 'The scripted model is overloaded.' },
  },
  noBalance: {
    status: 429,
    error: { type: 'insufficient_quota', code: 'insufficient_quota', message: 'The scripted balance is empty.' },
  },
};

function read(body: unknown): ModelCall {
  const { input } = requestSchema.parse(body);
  const latest = input.slice(input.findLastIndex(({ role, call_id }) => role === 'assistant' || call_id) + 1);
  const systemPrompts = input.flatMap(({ role, content }) =>
    role === 'assistant' ? [] : (systemPromptIn(content) ?? []),
  );
  const said = latest.flatMap(({ role, content }) => (role === 'user' ? content : []));
  return {
    prompt: [...systemPrompts.slice(-1), ...said].join('\n'),
    shell: (callId, command) => shell(input, callId, command),
    result: (value) => prose(JSON.stringify(value)),
    prose,
    refusal: (refusal) => message({ type: 'refusal', refusal }),
  };
}

/** Codex hands a long command back while it is still running, so the model has to wait for it. */
function shell(input: Item[], callId: string, command: string): Frame[] | null {
  const outputs = input.filter(({ type, call_id }) => type.endsWith('_call_output') && call_id?.startsWith(callId));
  const call_id = `${callId}_${outputs.length}`;
  const call = (name: string, args: object): Frame[] =>
    reply({ type: 'function_call', call_id, name, arguments: JSON.stringify(args) });

  const status = outputs.at(-1)?.output.split('\nOutput:')[0];
  if (status === undefined) {
    // Models without code mode are offered their tools the plain way.
    if (!input.some(({ type }) => type === 'additional_tools')) return call('exec_command', { cmd: command });
    return reply({ type: 'custom_tool_call', call_id, name: 'exec', input: runToTheEnd(command) });
  }
  const cell = /^Script running with cell ID (\S+)/m.exec(status)?.[1];
  if (cell !== undefined) return call('wait', { cell_id: cell, yield_time_ms: LONGEST_WAIT });
  const session = /^Process running with session ID (\d+)/m.exec(status)?.[1];
  if (session !== undefined) return call('write_stdin', { session_id: Number(session), yield_time_ms: LONGEST_WAIT });
  return null;
}

function runToTheEnd(command: string): string {
  return `let run = await tools.exec_command({ cmd: ${JSON.stringify(command)} });
while (run.session_id != null) {
  run = await tools.write_stdin({ session_id: run.session_id, yield_time_ms: ${LONGEST_WAIT} });
}
text(run);`;
}

function prose(text: string): Frame[] {
  return message({ type: 'output_text', text });
}

function message(part: object): Frame[] {
  return reply({ type: 'message', role: 'assistant', id: `msg_${randomUUID()}`, content: [part] });
}

function reply(item: object): Frame[] {
  const id = `resp_${randomUUID()}`;
  const usage = {
    input_tokens: TOKENS.input,
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id, usage } },
  ];
}

function quotaHeaders(quota: readonly QuotaWindow[]): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const { window, percent, minutes, resetsAt } of quota) {
    const prefix = window === 'weekly' ? 'x-codex-secondary' : 'x-codex-primary';
    headers[`${prefix}-used-percent`] = String(percent);
    headers[`${prefix}-window-minutes`] = String(minutes);
    headers[`${prefix}-reset-at`] = String(resetsAt);
  }
  return headers;
}

function usageLimit(quota: readonly QuotaWindow[]): WireError {
  const resets_at = quota.find(({ exhausted }) => exhausted)?.resetsAt;
  return { status: 429, error: { type: 'usage_limit_reached', message: 'The scripted quota is used up.', resets_at } };
}
