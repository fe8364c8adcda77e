import { z } from 'zod';
import type { QuotaReading } from '../../core/format/attempts.js';
import type { AgentEvent } from '../adapter.js';

const windowSchema = z.object({ utilization: z.number(), resetsAt: z.number().nullish() }).nullable().catch(null);

/** `status`, `resetsAt` and `utilization` are those of the window that `rateLimitType` names. */
export const limitSchema = z.object({
  status: z.string(),
  resetsAt: z.number().nullish(),
  rateLimitType: z.string().nullish(),
  utilization: z.number().nullish(),
  isUsingOverage: z.boolean().catch(false),
  overageInUse: z.boolean().catch(false),
  unifiedWindows: z.record(z.string(), windowSchema).nullish(),
});
export type ClaudeLimit = z.infer<typeof limitSchema>;

/** The windows that limit Claude Code, by the vendor's names. */
export const CLAUDE_WINDOWS = new Map<string, Pick<QuotaReading, 'window' | 'model'>>([
  ['five_hour', { window: 'five_hour' }],
  ['seven_day', { window: 'weekly' }],
  ['seven_day_opus', { window: 'weekly', model: 'opus' }],
  ['seven_day_sonnet', { window: 'weekly', model: 'sonnet' }],
  ['seven_day_overage_included', { window: 'weekly', model: 'fable' }],
]);

export function limitEvents(limit: ClaudeLimit): AgentEvent[] {
  const readings = [...CLAUDE_WINDOWS].flatMap(([name, which]): QuotaReading[] => {
    const used = useOf(name, limit);
    if (!used) return [];
    const percent = Math.round(used.utilization * 10_000) / 100;
    return [{ ...which, percent, resetsAt: used.resetsAt ? used.resetsAt * 1000 : null }];
  });
  const events: AgentEvent[] = readings.length === 0 ? [] : [{ type: 'quota', readings }];
  if (!limit.isUsingOverage && !limit.overageInUse) return events;
  return [...events, { type: 'paid_credits', resetsAt: limit.resetsAt ? limit.resetsAt * 1000 : undefined }];
}

function useOf(name: string, limit: ClaudeLimit): z.infer<typeof windowSchema> | undefined {
  const { rateLimitType, status, utilization, resetsAt } = limit;
  const listed = limit.unifiedWindows?.[name];
  if (name !== rateLimitType) return listed;
  // A passing 429 is "rejected" too, but has no reset time.
  if (status === 'rejected' && resetsAt) return { utilization: Math.max(1, listed?.utilization ?? 1), resetsAt };
  return listed ?? (typeof utilization === 'number' ? { utilization, resetsAt } : null);
}
