import { z } from 'zod';
import type { QuotaReading } from '../../core/format/attempts.js';
import type { UsageAnswer } from '../../core/policy/quota.js';
import { CLAUDE_WINDOWS } from './limits.js';

export const CLAUDE_USAGE_REQUESTS = ['initialize', 'get_usage'].map((subtype) => ({
  type: 'control_request',
  request_id: subtype,
  request: { subtype },
}));

const windowSchema = z
  .object({
    utilization: z.number(),
    resets_at: z.iso.datetime({ offset: true }).nullable().catch(null),
    display_name: z.string().optional(),
  })
  .nullable()
  .catch(null);

const scopedSchema = z.array(windowSchema).catch([]);

const answerSchema = z.object({
  type: z.literal('control_response'),
  response: z.object({
    request_id: z.literal('get_usage'),
    error: z.string().optional(),
    response: z.object({ rate_limits: z.record(z.string(), z.unknown()).nullish() }).nullish(),
  }),
});

export function readClaudeUsage(message: unknown): UsageAnswer | undefined {
  const answer = answerSchema.safeParse(message).data?.response;
  if (answer === undefined) return undefined;
  if (answer.error !== undefined) return { problem: answer.error };
  const limits = answer.response?.rate_limits;
  const named = [...CLAUDE_WINDOWS].flatMap(([name, which]) => readingOf(windowSchema.parse(limits?.[name]), which));
  const scoped = scopedSchema.parse(limits?.model_scoped).flatMap((used) => {
    // The family in a label such as "Claude Opus 5.6".
    const model = used?.display_name?.toLowerCase().match(/\b(?!claude)[a-z]+/)?.[0];
    const isNew = model !== undefined && !named.some((reading) => reading.model === model);
    return isNew ? readingOf(used, { window: 'weekly', model }) : [];
  });
  return { readings: [...named, ...scoped] };
}

function readingOf(used: z.infer<typeof windowSchema>, which: Pick<QuotaReading, 'window' | 'model'>): QuotaReading[] {
  if (used === null) return [];
  return [{ ...which, percent: used.utilization, resetsAt: used.resets_at ? Date.parse(used.resets_at) : null }];
}
