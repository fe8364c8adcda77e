import { z } from 'zod';

export const quotaReadingSchema = z.object({
  window: z.enum(['five_hour', 'weekly']),
  percent: z.number(),
  /** Milliseconds since the epoch. */
  resetsAt: z.number().nullable(),
});
export type QuotaReading = z.infer<typeof quotaReadingSchema>;

/** Totals for the whole conversation so far, as the CLIs report them. */
export const spendSchema = z.object({
  costUsd: z.number().nullable(),
  /** Cached tokens included. */
  inputTokens: z.number(),
  outputTokens: z.number(),
});
export type Spend = z.infer<typeof spendSchema>;

export const agentFailureSchema = z.object({
  cause: z.enum([
    'auth',
    'bad_model',
    'usage_limit',
    /** Overload, a server error or a broken connection: worth another try. */
    'transient',
    /** The conversation to resume is gone, or too long to go on. */
    'lost_conversation',
    'no_result',
    'timeout',
    'idle',
    /** The CLI ended itself at what was left of `limits.budget_usd`. */
    'budget',
    /** A path under `[[gate.watch]]` changed, or could not be read. */
    'watch',
    'other',
  ]),
  message: z.string(),
  /** For `usage_limit`, in milliseconds since the epoch. */
  resetsAt: z.number().optional(),
});
export type AgentFailure = z.infer<typeof agentFailureSchema>;
