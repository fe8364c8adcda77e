import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { callFor, parametersSchema } from './offered-tools.js';
import { type Frame, type ModelCall, namedEvents, promptOf, type QuotaWindow, TOKENS, type Wire } from './wire.js';

const blockSchema = z.object({ text: z.string().optional(), tool_use_id: z.string().optional() });

const contentSchema = z.preprocess((text) => (typeof text === 'string' ? [{ text }] : text), z.array(blockSchema));

const requestSchema = z.object({
  // The clouds name it in the path.
  model: z.string().default('scripted'),
  system: contentSchema.default([]),
  messages: z.array(z.object({ role: z.string(), content: contentSchema })),
  tools: z.array(z.object({ name: z.string(), input_schema: parametersSchema })).default([]),
});

/** Anthropic's Messages API, as Claude Code speaks it. */
export const messagesWire: Wire = {
  path: /^\/v1\/messages$/,
  read,
  encode: namedEvents,
  quotaHeaders,
  usageLimit: () => ({ status: 429, error: { type: 'rate_limit_error', message: 'The scripted quota is used up.' } }),
  overloaded: { status: 529, error: { type: 'overloaded_error', message: 'The scripted model is overloaded.' } },
  noBalance: {
    status: 400,
    error: { type: 'invalid_request_error', message: 'Your credit balance is too low, as the script says.' },
  },
};

function read(body: unknown): ModelCall {
  const { model, system, messages, tools } = requestSchema.parse(body);
  const offered = tools.map(({ name, input_schema }) => ({ name, parameters: input_schema }));
  const answered = messages.flatMap(({ content }) => content.map((block) => block.tool_use_id));
  const blocks = [{ role: 'system', content: system }, ...messages].flatMap(({ role, content }) =>
    content.map(({ text = '' }) => ({ role, text })),
  );
  return {
    prompt: promptOf(blocks),
    tools,
    act(callId, action): Frame[] | null {
      if (answered.includes(callId)) return null;
      const { name, input } = callFor(action, offered);
      return toolCall(model, callId, name, input);
    },
    result: (value) => toolCall(model, `toolu_${randomUUID()}`, 'StructuredOutput', value),
    prose: (text) =>
      message(model, { type: 'text', text: '' }, { type: 'text_delta', text }, { stop_reason: 'end_turn' }),
    refusal: (explanation) =>
      message(
        model,
        { type: 'text', text: '' },
        { type: 'text_delta', text: explanation },
        { stop_reason: 'refusal', stop_details: { type: 'refusal', category: null, explanation } },
      ),
  };
}

function toolCall(model: string, id: string, name: string, input: object): Frame[] {
  const delta = { type: 'input_json_delta', partial_json: JSON.stringify(input) };
  return message(model, { type: 'tool_use', id, name, input: {} }, delta, { stop_reason: 'tool_use' });
}

function message(model: string, block: object, delta: object, ending: object): Frame[] {
  const head = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, content: [], stop_reason: null };
  return [
    { type: 'message_start', message: { ...head, usage: { input_tokens: TOKENS.input, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: ending, usage: { output_tokens: TOKENS.output } },
    { type: 'message_stop' },
  ];
}

function quotaHeaders(quota: readonly QuotaWindow[]): Record<string, string> {
  const leading = quota.find(({ exhausted }) => exhausted) ?? quota[0];
  if (leading === undefined) return {};
  const status = ({ exhausted }: QuotaWindow): string => (exhausted ? 'rejected' : 'allowed');
  const fields: Record<string, string | number> = {
    status: status(leading),
    reset: leading.resetsAt,
    'representative-claim': leading.window === 'weekly' ? 'seven_day' : 'five_hour',
  };
  for (const used of quota) {
    const span = used.window === 'weekly' ? '7d' : '5h';
    fields[`${span}-utilization`] = used.percent / 100;
    fields[`${span}-reset`] = used.resetsAt;
    fields[`${span}-status`] = status(used);
  }
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
  );
}
