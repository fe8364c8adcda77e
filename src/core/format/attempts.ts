import { z } from 'zod';

export const quotaReadingSchema = z.object({
  window: z.enum(['five_hour', 'weekly']),
  /** For a window that only one model draws on: a lower-case part of that model's name, such as "opus". */
  model: z.string().optional(),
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
    /** The account has no money or credit left, which no wait cures. */
    'balance',
    /** The model declined the request. The message quotes it. */
    'refusal',
    'usage_limit',
    /** Overload, a server error, a rate limit or a broken connection: it passes. */
    'transient',
    /** The conversation to resume is gone, too long to go on, or has a history that the vendor rejects. */
    'lost_conversation',
    'no_result',
    /** A review that is asked for once more, and then taken as it is. */
    'doubtful_review',
    /** The extra runs beside a review found fault with the work, so the review is of no use. */
    'overtaken',
    'timeout',
    'idle',
    /** The CLI ended itself at what was left of `limits.budget_usd`. */
    'budget',
    /** A path under `[[gate.watch]]` changed, or could not be read. */
    'watch',
    'other',
  ]),
  message: z.string(),
  /** When a `usage_limit` ends, or the Retry-After of a `transient` failure. Milliseconds since the epoch. */
  resetsAt: z.number().optional(),
});
export type AgentFailure = z.infer<typeof agentFailureSchema>;
