import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { callFor, parametersSchema } from './offered-tools.js';
import { responsesWire } from './responses-wire.js';
import { type Frame, type ModelCall, promptOf, TOKENS, textSchema, type Wire } from './wire.js';

const requestSchema = z.object({
  model: z.string(),
  messages: z.array(z.object({ role: z.string(), content: textSchema, tool_call_id: z.string().optional() })),
  tools: z.array(z.object({ function: z.object({ name: z.string(), parameters: parametersSchema }) })).default([]),
});

/** OpenAI's Chat Completions API, which local servers speak too. Its errors are those of the Responses API. */
export const chatWire: Wire = {
  ...responsesWire,
  path: /^\/chat\/completions$/,
  read,
  encode: (frames) => frames.map(({ type: _, ...chunk }) => `data: ${JSON.stringify(chunk)}\n\n`).join(''),
  terminator: 'data: [DONE]\n\n',
  quotaHeaders: () => ({}),
};

function read(body: unknown): ModelCall {
  const { model, messages, tools } = requestSchema.parse(body);
  const offered = tools.map((tool) => tool.function);
  const prose = (content: string): Frame[] => reply(model, { content }, 'stop');
  return {
    prompt: promptOf(messages.map(({ role, content }) => ({ role, text: content }))),
    tools: offered,
    act(id, action): Frame[] | null {
      if (messages.some(({ tool_call_id }) => tool_call_id === id)) return null;
      const { name, input } = callFor(action, offered);
      const call = { index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(input) } };
      return reply(model, { tool_calls: [call] }, 'tool_calls');
    },
    result: (value) => prose(JSON.stringify(value)),
    prose,
    refusal: (content) => reply(model, { content }, 'content_filter'),
  };
}

function reply(model: string, delta: object, reason: string): Frame[] {
  const head = { type: 'chunk', id: `chatcmpl-${randomUUID()}`, object: 'chat.completion.chunk', created: 0, model };
  const usage = {
    prompt_tokens: TOKENS.input,
    completion_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  return [
    { ...head, choices: [{ index: 0, delta: { role: 'assistant' }, finish_reason: null }] },
    { ...head, choices: [{ index: 0, delta, finish_reason: null }] },
    { ...head, choices: [{ index: 0, delta: {}, finish_reason: reason }], usage },
  ];
}
