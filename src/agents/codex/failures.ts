import { z } from 'zod';
import type { AgentFailure } from '../../core/format/attempts.js';
import { parseJson } from '../../support/json.js';
import { causeOfStatus } from '../adapter.js';

type Cause = AgentFailure['cause'];

/** A name, or a name with the HTTP status behind it. */
export const errorInfoSchema = z.union([
  z.string(),
  z.record(z.string(), z.object({ http_status_code: z.number().nullish() })),
]);

const CAUSES = new Map<string, Cause>([
  ['usage_limit_exceeded', 'usage_limit'],
  ['context_window_exceeded', 'lost_conversation'],
  ['unauthorized', 'auth'],
  ['server_overloaded', 'transient'],
  ['internal_server_error', 'transient'],
  ['http_connection_failed', 'transient'],
  ['response_stream_connection_failed', 'transient'],
  ['response_stream_disconnected', 'transient'],
  ['response_too_many_failed_attempts', 'transient'],
]);

/** How Codex itself begins the error of a failed turn. Anchored, because the rest may quote a server. */
const OPENINGS: [RegExp, Cause][] = [
  [/^You.ve hit your usage limit/, 'usage_limit'],
  [/^Codex ran out of room/, 'lost_conversation'],
  [/^Your access token could not be refreshed/, 'auth'],
  [/^(stream disconnected|exceeded retry limit|Connection failed|Selected model is at capacity)/, 'transient'],
  [/^We.re currently experiencing high demand/, 'transient'],
];

/** Codex repeats the body of a 400 as it is. */
const rejectionSchema = z.union([
  z.object({ error: z.object({ message: z.string(), code: z.unknown().optional() }) }).transform(({ error }) => error),
  z.object({ detail: z.string() }).transform(({ detail }) => ({ message: detail, code: null })),
]);

/** Stdout has no error codes. This reading serves until the transcript gives one, or when it is out of reach. */
export function failureOf(message: string): AgentFailure {
  const rejection = rejectionSchema.safeParse(parseJson(message)).data;
  if (rejection !== undefined) {
    const isBadModel = rejection.code === 'model_not_found' || /^The .* model is not supported/.test(rejection.message);
    return { cause: isBadModel ? 'bad_model' : 'other', message: rejection.message };
  }
  const status = /^unexpected status (\d{3})/.exec(message)?.[1];
  const cause = status ? causeOfStatus(Number(status)) : OPENINGS.find(([opening]) => opening.test(message))?.[1];
  return { cause: cause ?? 'other', message };
}

export function causeOfErrorInfo(info: z.infer<typeof errorInfoSchema>): Cause | undefined {
  if (typeof info === 'string') return CAUSES.get(info);
  const [name, detail] = Object.entries(info)[0] ?? [''];
  return detail?.http_status_code ? causeOfStatus(detail.http_status_code) : CAUSES.get(name);
}

/** Codex reports this on stderr alone. */
export function causeOfEarlyExit(stderr: string): Cause {
  return /^Error: Not logged in/m.test(stderr) ? 'auth' : 'other';
}
