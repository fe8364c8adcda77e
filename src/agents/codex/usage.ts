import { z } from 'zod';
import type { QuotaReading } from '../../core/format/attempts.js';
import type { UsageAnswer } from '../../core/policy/quota.js';

const MINUTES_IN_A_DAY = 1440;
const ACCOUNT_LIMIT = 'codex';

export const CODEX_USAGE_REQUESTS = [
  { id: 1, method: 'initialize', params: { clientInfo: { name: 'pilot', version: '1' } } },
  { method: 'initialized' },
  { id: 2, method: 'account/rateLimits/read' },
];

const windowSchema = z
  .object({ usedPercent: z.number(), windowDurationMins: z.number(), resetsAt: z.number().nullish() })
  .nullable()
  .catch(null);

const limitSchema = z.object({
  limitId: z.string().nullish(),
  limitName: z.string().nullish(),
  primary: windowSchema,
  secondary: windowSchema,
});

const answerSchema = z.object({
  id: z.literal(2),
  error: z.object({ message: z.string() }).optional(),
  result: z
    .object({
      rateLimits: limitSchema.nullish(),
      rateLimitsByLimitId: z.record(z.string(), limitSchema).nullable().catch(null),
    })
    .optional(),
});

export function readCodexUsage(message: unknown): UsageAnswer | undefined {
  const answer = answerSchema.safeParse(message).data;
  if (answer === undefined) return undefined;
  if (answer.error !== undefined) return { problem: answer.error.message };
  const { rateLimits, rateLimitsByLimitId } = answer.result ?? {};
  const others = Object.entries(rateLimitsByLimitId ?? {})
    .map(([limitId, limit]) => ({ ...limit, limitId }))
    .filter(({ limitId }) => !rateLimits || limitId !== (rateLimits.limitId ?? ACCOUNT_LIMIT));
  const readings = [...(rateLimits ? [rateLimits] : []), ...others].flatMap(
    ({ limitId, limitName, primary, secondary }) =>
      [primary, secondary].flatMap((used) =>
        used
          ? codexReading(used.windowDurationMins, used.usedPercent, used.resetsAt, modelOfLimit(limitId, limitName))
          : [],
      ),
  );
  return { readings };
}

/** The windows in a reply's headers, such as `x-codex-primary-used-percent`. Each limit has a prefix of its own. */
export function readingsInHeaders(headers: Record<string, string>): QuotaReading[] {
  return Object.entries(headers).flatMap(([name, percent]) => {
    const [, prefix, limit] = /^(x-(.+)-(?:primary|secondary))-used-percent$/.exec(name) ?? [];
    const minutes = Number(headers[`${prefix}-window-minutes`]);
    if (limit === undefined || !(minutes > 0) || !Number.isFinite(Number(percent))) return [];
    const model = modelOfLimit(limit.replaceAll('-', '_'), headers[`x-${limit}-limit-name`]);
    return codexReading(minutes, Number(percent), Number(headers[`${prefix}-reset-at`]), model);
  });
}

/** Undefined for the account's own limit. Any other is named after its model. */
export function modelOfLimit(id: string | null | undefined, name: string | null | undefined): string | undefined {
  const limit = id ?? name ?? ACCOUNT_LIMIT;
  return limit === ACCOUNT_LIMIT ? undefined : (name ?? limit).toLowerCase();
}

/** Codex may put either window in either slot, so its length tells which it is. */
export function codexReading(
  minutes: number,
  percent: number,
  resetsAt: number | null | undefined,
  model: string | undefined,
): QuotaReading {
  return {
    window: minutes < MINUTES_IN_A_DAY ? 'five_hour' : 'weekly',
    ...(model === undefined ? {} : { model }),
    percent,
    resetsAt: resetsAt ? resetsAt * 1000 : null,
  };
}
