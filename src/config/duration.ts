import { z } from 'zod';
import { withFix } from './issues.js';

const UNIT_MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PART = /(\d{1,12}(?:\.\d{1,9})?) ?(ms|s|m|h|d) ?/g;
const WHOLE = new RegExp(`^(?:${PART.source})+$`);

/** Text such as "90s", "1h30m" or "500ms", read as milliseconds. */
export const durationSchema = z
  .string()
  .refine(
    (text) => WHOLE.test(text),
    withFix('This is not a duration.', 'Write a number and a unit (ms, s, m, h or d), such as "90s" or "1h30m".'),
  )
  .meta({ examples: ['90s'] })
  .transform(toMilliseconds);

function toMilliseconds(text: string): number {
  const parts = [...text.matchAll(PART)].map(([, count, unit = '']) => Number(count) * (UNIT_MILLISECONDS[unit] ?? 0));
  return Math.round(parts.reduce((sum, part) => sum + part, 0));
}
