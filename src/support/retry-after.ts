type Headers = Readonly<Record<string, string | string[] | undefined>>;

/** A longer wait is pilot's to sit out, since a CLI that sleeps looks hung and cannot be paused. Milliseconds. */
export const LONGEST_WAIT_OF_CLI = 20_000;

const NUMBER = /^\d{1,9}(\.\d+)?$/;

/** When a reply's headers allow the next try, in milliseconds since the epoch. */
export function retryTimeOf(headers: Headers, now: number): number | undefined {
  const [milliseconds, after] = [String(headers['retry-after-ms']).trim(), String(headers['retry-after']).trim()];
  if (NUMBER.test(milliseconds)) return now + Math.ceil(Number(milliseconds));
  if (NUMBER.test(after)) return now + Math.ceil(Number(after) * 1000);
  // `Date.parse` makes a date of almost anything.
  const date = after.endsWith(' GMT') ? Date.parse(after) : Number.NaN;
  // By the server's own clock, which need not agree with this machine's.
  const wait = date - (Date.parse(String(headers.date)) || now);
  return wait > 0 ? now + wait : undefined;
}
