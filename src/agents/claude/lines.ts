import { z } from 'zod';
import { conversationIdSchema } from '../adapter-helpers.js';

const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    id: z.string(),
    name: z.string(),
    input: z.record(z.string(), z.unknown()).default({}),
  }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z.union([z.string(), z.array(z.object({ text: z.string().default('') }))]).catch(''),
    is_error: z.boolean().catch(false),
  }),
]);

/** Blocks of other kinds, such as thinking, become null. */
const messageSchema = z.object({ content: z.array(blockSchema.nullable().catch(null)).catch([]) });

const windowSchema = z.object({ utilization: z.number(), resetsAt: z.number().nullish() }).optional().catch(undefined);

const limitSchema = z.object({
  status: z.string(),
  resetsAt: z.number().nullish(),
  unifiedWindows: z.object({ five_hour: windowSchema, seven_day: windowSchema }).nullish(),
});

const count = z.number().catch(0);

const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string().optional(),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  terminal_reason: z.string().nullish(),
  startup_failure_reason: z.string().nullish(),
  api_error_status: z.number().nullish(),
  total_cost_usd: z.number().nullish(),
  /** Unlike `usage`, this covers the whole conversation. */
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: count,
        outputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
      }),
    )
    .catch({}),
});

/** The lines of `claude -p --output-format stream-json` that pilot reads. */
export const claudeLineSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    session_id: conversationIdSchema.optional(),
    error: z.string().catch('an error'),
  }),
  z.object({
    type: z.literal('assistant'),
    message: messageSchema.default({ content: [] }),
    error: z.string().nullish(),
    api_error: z.string().nullish(),
  }),
  z.object({ type: z.literal('user'), message: messageSchema }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: limitSchema }),
  resultSchema,
]);

export type ClaudeLine = z.infer<typeof claudeLineSchema>;
export type ClaudeBlock = z.infer<typeof blockSchema>;
export type ClaudeLimit = z.infer<typeof limitSchema>;
export type ClaudeResult = z.infer<typeof resultSchema>;
