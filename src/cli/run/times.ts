import { durationSchema } from '../../config/duration.js';
import { PilotError } from '../../support/errors.js';

const TIME_OF_DAY = /^(\d{1,2})(?::([0-5]\d)(?::([0-5]\d))?)? ?(am|pm)?$/i;
const DATE_AND_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;

/** The value of `--until` or `--at`, in milliseconds since the epoch. A time of day is its next occurrence. */
export function parseTime(typed: string, now: number, flag = '--until'): number {
  const text = typed.trim();
  const span = durationSchema.safeParse(text).data;
  if (span !== undefined) return now + span;
  const time = DATE_AND_TIME.test(text) ? Date.parse(text) : nextOccurrence(text, now);
  if (time < now)
    throw new PilotError(`${flag} ${typed} has passed.`, 'Check the date, or give only a time, like 07:00.');
  if (!Number.isNaN(time)) return time;
  throw new PilotError(`${flag} ${typed} is not a time.`, 'Write it like 07:00, 7am, "2030-01-31 07:00" or 8h.');
}

function nextOccurrence(text: string, now: number): number {
  const [, hour, minute, second = '0', half] = TIME_OF_DAY.exec(text) ?? [];
  if ((minute ?? half) === undefined || Number(hour) > (half === undefined ? 23 : 12)) return Number.NaN;
  const hours = half === undefined ? Number(hour) : (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0);
  const date = new Date(now);
  date.setHours(hours, Number(minute ?? 0), Number(second), 0);
  // By the calendar, since the night of a clock change is not 24 hours long.
  return date.getTime() > now ? date.getTime() : date.setDate(date.getDate() + 1);
}
