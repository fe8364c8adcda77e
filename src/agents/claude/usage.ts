import { z } from 'zod';
import type { QuotaReading } from '../../core/format/attempts.js';
import type { UsageAnswer } from '../../core/policy/quota.js';

export const CLAUDE_USAGE_REQUESTS = ['initialize', 'get_usage'].map((subtype) => ({
  type: 'control_request',
  request_id: subtype,
  request: { subtype },
}));

const windowSchema = z
  .object({ utilization: z.number(), resets_at: z.iso.datetime({ offset: true }).nullable().catch(null) })
  .nullable()
  .catch(null);

const answerSchema = z.object({
  type: z.literal('control_response'),
  response: z.object({
    request_id: z.literal('get_usage'),
    error: z.string().optional(),
    response: z
      .object({ rate_limits: z.object({ five_hour: windowSchema, seven_day: windowSchema }).nullish() })
      .nullish(),
  }),
});

export function readClaudeUsage(message: unknown): UsageAnswer | undefined {
  const answer = answerSchema.safeParse(message).data?.response;
  if (answer === undefined) return undefined;
  if (answer.error !== undefined) return { problem: answer.error };
  const limits = answer.response?.rate_limits;
  const windows = [
    ['five_hour', limits?.five_hour],
    ['weekly', limits?.seven_day],
  ] as const;
  return {
    readings: windows.flatMap(([window, used]): QuotaReading[] =>
      used ? [{ window, percent: used.utilization, resetsAt: used.resets_at ? Date.parse(used.resets_at) : null }] : [],
    ),
  };
}
