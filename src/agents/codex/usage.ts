import { z } from 'zod';
import type { QuotaReading } from '../../core/format/attempts.js';
import type { UsageAnswer } from '../../core/policy/quota.js';

const MINUTES_IN_A_DAY = 1440;

export const CODEX_USAGE_REQUESTS = [
  { id: 1, method: 'initialize', params: { clientInfo: { name: 'pilot', version: '1' } } },
  { method: 'initialized' },
  { id: 2, method: 'account/rateLimits/read' },
];

const windowSchema = z
  .object({ usedPercent: z.number(), windowDurationMins: z.number(), resetsAt: z.number().nullish() })
  .nullable()
  .catch(null);

const answerSchema = z.object({
  id: z.literal(2),
  error: z.object({ message: z.string() }).optional(),
  result: z.object({ rateLimits: z.object({ primary: windowSchema, secondary: windowSchema }).nullish() }).optional(),
});

export function readCodexUsage(message: unknown): UsageAnswer | undefined {
  const answer = answerSchema.safeParse(message).data;
  if (answer === undefined) return undefined;
  if (answer.error !== undefined) return { problem: answer.error.message };
  const limits = answer.result?.rateLimits;
  const windows = [limits?.primary, limits?.secondary].flatMap((window) => window ?? []);
  return { readings: windows.map((used) => codexReading(used.windowDurationMins, used.usedPercent, used.resetsAt)) };
}

/** Codex may put either window in either slot, so its length tells which it is. */
export function codexReading(minutes: number, percent: number, resetsAt: number | null | undefined): QuotaReading {
  return {
    window: minutes < MINUTES_IN_A_DAY ? 'five_hour' : 'weekly',
    percent,
    resetsAt: resetsAt ? resetsAt * 1000 : null,
  };
}
