import { randomUUID } from 'node:crypto';
import { callOfCodex, requestSchema, toolsIn } from './codex-tools.js';
import {
  type Frame,
  type ModelCall,
  namedEvents,
  promptOf,
  type QuotaWindow,
  TOKENS,
  type Wire,
  type WireError,
} from './wire.js';

/** OpenAI's Responses API, as Codex speaks it. */
export const responsesWire: Wire = {
  path: /^\/responses$/,
  read,
  encode: namedEvents,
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
  const request = requestSchema.parse(body);
  const { input } = request;
  return {
    prompt: promptOf(
      input.map(({ role = '', call_id, content }) => ({ role: call_id ? 'assistant' : role, text: content })),
    ),
    tools: toolsIn(request),
    act(callId, action): Frame[] | null {
      const call = callOfCodex(request, callId, action);
      return call && reply(call);
    },
    result: (value) => prose(JSON.stringify(value)),
    prose,
    refusal: (refusal) => message({ type: 'refusal', refusal }),
  };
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
