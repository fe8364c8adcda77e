import { z } from 'zod';
import type { AgentFailure } from '../../core/format/attempts.js';
import { parseJson } from '../../support/json.js';
import { causeOfError, errorIn } from '../vendor-errors.js';

type Cause = AgentFailure['cause'];

/** A name, or a name with the HTTP status behind it. */
export const errorInfoSchema = z.union([
  z.string(),
  z.record(z.string(), z.object({ http_status_code: z.number().nullish() })),
]);

const CAUSES = new Map<string, Cause>([
  ['usage_limit_exceeded', 'usage_limit'],
  ['context_window_exceeded', 'lost_conversation'],
  ['bad_request', 'lost_conversation'],
  ['unauthorized', 'auth'],
  ['model_not_found', 'bad_model'],
  ['api_key_spend_limit_exceeded', 'balance'],
  ['project_spend_limit_exceeded', 'balance'],
  ['organization_spend_limit_exceeded', 'balance'],
  ['bio_policy', 'refusal'],
  ['cyber_policy', 'refusal'],
  ['invalid_prompt', 'refusal'],
  ['misalignment_policy_violation', 'refusal'],
  ['policy_capacity_unavailable', 'transient'],
  ['rate_limit_exceeded', 'transient'],
  ['server_overloaded', 'transient'],
  ['internal_server_error', 'transient'],
  ['http_connection_failed', 'transient'],
  ['response_stream_connection_failed', 'transient'],
  ['response_stream_disconnected', 'transient'],
  ['response_too_many_failed_attempts', 'transient'],
]);

/** A window of the plan may be full behind these, and then a wait does help. */
export const NO_CREDITS_LEFT = /^(Your workspace is out of credits|You hit your spend cap)/;

/** How Codex itself begins the error of a failed turn. Anchored, because the rest may quote a server. */
const OPENINGS: [RegExp, Cause][] = [
  [/^You.ve hit your usage limit/, 'usage_limit'],
  [NO_CREDITS_LEFT, 'balance'],
  [/^(Quota exceeded|Your API [\w ]+ has reached its spend limit|To use Codex with your ChatGPT plan)/, 'balance'],
  [/^stream disconnected before completion: Incomplete response returned, reason: content_filter/, 'refusal'],
  [/^The model \S+ does not exist/, 'bad_model'],
  [/^Codex ran out of room/, 'lost_conversation'],
  [/^(Your access token could not be refreshed|workspace routing discovery unauthorized)/, 'auth'],
  // A sign-in's first call, and so where an outage or a lost network shows.
  [/^workspace routing discovery (failed|timed out)/, 'transient'],
  [/^(stream disconnected|exceeded retry limit|Connection failed|Selected model is at capacity)/, 'transient'],
  [/^(We.re currently experiencing high demand|rate limit exceeded|request timed out)/, 'transient'],
  [/^(Access blocked by Cloudflare|Error while reading the server response|<)/, 'transient'],
];

/** Stdout has no error codes. The transcript's code serves where these words tell nothing. */
export function failureOf(message: string): AgentFailure {
  // Codex repeats the body of a 400 as it is.
  if (message.startsWith('{') && parseJson(message) !== undefined) {
    const error = errorIn(400, message);
    return { cause: causeOfError(error) ?? 'other', message: error.message };
  }
  // The URL is left out, since it is no part of the reply and may hold any word.
  const [, status, body = ''] = /^unexpected status (\d{3})[^:]*:? ?(.*?)(?:, url: .*)?$/s.exec(message) ?? [];
  const cause = status
    ? causeOfError(errorIn(Number(status), body))
    : OPENINGS.find(([opening]) => opening.test(message))?.[1];
  return { cause: cause ?? 'other', message };
}

export function causeOfErrorInfo(info: z.infer<typeof errorInfoSchema>): Cause | undefined {
  if (typeof info === 'string') return CAUSES.get(info);
  const [name, detail] = Object.entries(info)[0] ?? [''];
  return detail?.http_status_code ? causeOfError({ status: detail.http_status_code, message: '' }) : CAUSES.get(name);
}

/** Codex reports this on stderr alone. */
export function causeOfEarlyExit(stderr: string): Cause {
  return /^Error: Not logged in/m.test(stderr) ? 'auth' : 'other';
}
