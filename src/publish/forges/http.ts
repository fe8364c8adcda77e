import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { PilotError } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';
import { retryTimeOf } from '../../support/retry-after.js';
import { formatDuration, localTime, oneLine } from '../../support/text.js';

// What the forges' APIs have in common: pages, rate limits and errors.

export interface Answer {
  status: number;
  /** By their names in lower case. */
  headers: Record<string, string>;
  text: string;
}

export interface RetryContext {
  /** Such as "GitHub". */
  name: string;
  /** What to do about a 401, as a sentence. */
  signIn: string;
  tell(message: string): void;
}

class ForgeError extends PilotError {
  readonly status: number;

  constructor(status: number, message: string, cure: string) {
    super(message, cure);
    this.status = status;
  }
}

const TRIES = 4;
const LONGEST_WAIT = 5 * 60_000;
/** What GitHub asks for when a limit names no time. */
const USUAL_WAIT = 60_000;
const MOST_PAGES = 100;
const AGAIN = 'Then give the command again. Nothing is done twice.';

/** Sits out a short rate limit. Only a call that changes nothing is repeated after a server's error, since it may have worked. */
export async function withRetries(
  send: () => Promise<Answer>,
  isReading: boolean,
  { name, signIn, tell }: RetryContext,
): Promise<Answer> {
  for (let tries = 1; ; tries++) {
    const answer = await send();
    const { status, text } = answer;
    if (status < 300) return answer;
    const said = `${name} answered ${status}: ${oneLine(messageIn(text), 300)}`;
    const until = limitEnd(answer, Date.now());
    if (until !== null && (tries === TRIES || until - Date.now() > LONGEST_WAIT))
      throw new ForgeError(429, said, `Its rate limit lasts until ${localTime(until)}. ${AGAIN}`);
    if (until === null && !(status >= 500 && isReading && tries < TRIES))
      throw new ForgeError(status, said, `${cureFor(status, signIn)} ${AGAIN}`);
    const wait = until === null ? 500 * 2 ** tries : Math.max(until - Date.now(), 1000);
    if (until !== null) tell(`${name}'s rate limit is reached. Waiting ${formatDuration(wait)}.`);
    await sleep(wait);
  }
}

export function read<T>(schema: z.ZodType<T>, { text }: Answer): T {
  const { data, error } = schema.safeParse(parseJson(text));
  if (error === undefined) return data;
  throw new PilotError(
    `The forge's answer is not what pilot expects: ${oneLine(z.prettifyError(error), 300)}`,
    'Check publish.forge and publish.url.',
  );
}

/** Each forge says in a Link header that there is another page. */
export async function pages<T>(
  schema: z.ZodType<T[]>,
  get: (page: number) => Promise<Answer>,
  most = MOST_PAGES,
): Promise<T[]> {
  const all: T[] = [];
  for (let page = 1; page <= most; page++) {
    const answer = await get(page);
    all.push(...read(schema, answer));
    if (!/rel="next"/.test(answer.headers.link ?? '')) break;
  }
  return all;
}

/** For `catch`: what the forge does not have, or will not show. */
export function unlessHidden<T>(otherwise: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ForgeError && [403, 404, 410].includes(error.status)) return otherwise;
    throw error;
  };
}

function limitEnd({ status, headers, text }: Answer, now: number): number | null {
  const isUsedUp = (headers['x-ratelimit-remaining'] ?? headers['ratelimit-remaining']) === '0';
  if (status !== 429 && !(status === 403 && (isUsedUp || /rate limit/i.test(text)))) return null;
  const reset = isUsedUp ? Number(headers['x-ratelimit-reset'] ?? headers['ratelimit-reset']) * 1000 : 0;
  return retryTimeOf(headers, now) ?? (reset || now + USUAL_WAIT);
}

function cureFor(status: number, signIn: string): string {
  if (status === 401) return signIn;
  if (status === 403 || status === 404) return 'Check that your account and its token may do this in that repository.';
  return status >= 500 ? 'Wait for the forge to recover.' : 'Mend that.';
}

const errorSchema = z.object({
  message: z.unknown().optional(),
  error: z.unknown().optional(),
  errors: z.unknown().optional(),
});

function messageIn(text: string): string {
  const parts = Object.values(errorSchema.safeParse(parseJson(text)).data ?? { text }).filter(Boolean);
  return parts.map((part) => (typeof part === 'string' ? part : JSON.stringify(part))).join(' ');
}
