import { z } from 'zod';
import { chatWire } from './chat-wire.js';
import { callFor, parametersSchema } from './offered-tools.js';
import { type Frame, type ModelCall, promptOf, TOKENS, type Wire, type WireError } from './wire.js';

const contentSchema = z.object({
  role: z.string().default('system'),
  parts: z.array(
    z.object({ text: z.string().default(''), functionResponse: z.object({ id: z.string().default('') }).optional() }),
  ),
});

const declarationSchema = z.object({ name: z.string(), parametersJsonSchema: parametersSchema });

const requestSchema = z.object({
  systemInstruction: contentSchema.default({ role: 'system', parts: [] }),
  contents: z.array(contentSchema),
  tools: z.array(z.object({ functionDeclarations: z.array(declarationSchema).default([]) })).default([]),
});

/** The Gemini API. */
export const geminiWire: Wire = {
  path: /^\/v1beta\/models\/[^/]+:streamGenerateContent$/,
  read,
  encode: chatWire.encode,
  quotaHeaders: () => ({}),
  usageLimit(quota): WireError {
    const seconds = Math.max(
      1,
      (quota.find(({ exhausted }) => exhausted)?.resetsAt ?? 0) - Math.floor(Date.now() / 1000),
    );
    return failure(429, 'RESOURCE_EXHAUSTED', 'The scripted quota is used up.', [
      {
        '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
        violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
      },
      { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${seconds}s` },
    ]);
  },
  overloaded: failure(503, 'UNAVAILABLE', 'The scripted model is overloaded.'),
  noBalance: failure(429, 'RESOURCE_EXHAUSTED', 'The project has exceeded its spending cap, as the script says.'),
};

function failure(code: number, status: string, message: string, details: object[] = []): WireError {
  return { status: code, error: { type: status, code, status, message, details } };
}

function read(body: unknown): ModelCall {
  const { systemInstruction, contents, tools } = requestSchema.parse(body);
  const offered = tools
    .flatMap(({ functionDeclarations }) => functionDeclarations)
    .map(({ name, parametersJsonSchema }) => ({ name, parameters: parametersJsonSchema }));
  const messages = [{ ...systemInstruction, role: 'system' }, ...contents].flatMap(({ role, parts }) =>
    parts.map(({ text }) => ({ role: role === 'model' ? 'assistant' : role, text })),
  );
  const answered = contents.flatMap(({ parts }) => parts.flatMap(({ functionResponse }) => functionResponse?.id ?? []));
  const prose = (text: string): Frame[] => {
    // A subagent's turn ends only with this call.
    const ending = offered.find(({ name }) => name === 'complete_task');
    const args = Object.fromEntries(ending?.parameters.required.map((key) => [key, text]) ?? []);
    return reply(ending ? { functionCall: { name: ending.name, args } } : { text });
  };
  return {
    prompt: promptOf(messages),
    tools: offered,
    act(id, action): Frame[] | null {
      // The CLI puts the tool's name before the id.
      if (answered.some((each) => each.endsWith(id))) return null;
      const { name, input } = callFor(action, offered);
      return reply({ functionCall: { id, name, args: input } });
    },
    result: (value) => prose(JSON.stringify(value)),
    prose,
    refusal: (text) => reply({ text }, 'PROHIBITED_CONTENT'),
  };
}

function reply(part: object, finishReason = 'STOP'): Frame[] {
  const usageMetadata = {
    promptTokenCount: TOKENS.input,
    candidatesTokenCount: TOKENS.output,
    totalTokenCount: TOKENS.input + TOKENS.output,
  };
  return [
    { type: 'chunk', candidates: [{ content: { role: 'model', parts: [{ text: '' }] } }] },
    { type: 'chunk', candidates: [{ content: { role: 'model', parts: [part] }, finishReason }], usageMetadata },
  ];
}
