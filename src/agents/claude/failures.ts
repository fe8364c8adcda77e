import { z } from 'zod';
import type { AgentFailure } from '../../core/format/attempts.js';
import { LONGEST_WAIT_OF_CLI } from '../../support/retry-after.js';
import { causeOfError } from '../vendor-errors.js';
import type { ClaudeLimit } from './limits.js';

const name = z.string().nullish().catch(null);

/** What a result line says of a failure. */
export const endingSchema = z.object({
  subtype: z.string().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  stop_reason: name,
  terminal_reason: name,
  startup_failure_reason: name,
  api_error: name,
  api_error_code: name,
  api_error_type: name,
  api_error_status: z.number().nullish(),
});

export const retrySchema = z.object({
  error: z.string().catch('an error'),
  error_status: z.number().nullish().catch(null),
  attempt: z.number().catch(0),
  max_retries: z.number().catch(Number.POSITIVE_INFINITY),
  retry_delay_ms: z.number().catch(0),
  usage_limit: z.object({ resets_at: z.number().nullish() }).nullish().catch(null),
});

/** What earlier lines said, which the result line does not repeat. */
export interface FailureSigns {
  apiError: { kind: string; detail: string | null; explanation: string | null } | null;
  limit: ClaudeLimit | null;
}

/** Claude Code's own names for a failure. These say more than the status does. */
const CERTAIN = new Map<string | null | undefined, AgentFailure['cause']>([
  ['refusal', 'refusal'],
  ['resume_target_not_found', 'lost_conversation'],
  ['prompt_too_long', 'lost_conversation'],
  ['structured_output_retry_exhausted', 'no_result'],
  ['budget_exhausted', 'budget'],
  ['billing_error', 'balance'],
  ['org_disabled_credential', 'auth'],
  ['token_revoked', 'auth'],
  ['unexpected_response', 'transient'],
]);

/** These serve only when no reply came. It calls every 403 a failed authentication. */
const LIKELY = new Map<string | undefined, AgentFailure['cause']>([
  ['authentication_failed', 'auth'],
  ['model_not_found', 'bad_model'],
  ['invalid_request', 'lost_conversation'],
  ['rate_limit', 'transient'],
  ['overloaded', 'transient'],
  ['server_error', 'transient'],
]);

export function failureOf(ending: z.infer<typeof endingSchema>, { apiError, limit }: FailureSigns): AgentFailure {
  const said = ending.result || ending.errors.join('\n') || `Claude Code failed (${ending.subtype}).`;
  const message = [said, apiError?.explanation].filter(Boolean).join('\n');
  const detail = ending.api_error ?? apiError?.detail;
  const status = ending.api_error_status;
  const signs = [ending.startup_failure_reason, ending.terminal_reason, ending.stop_reason, detail, apiError?.kind];
  const certain = signs.map((sign) => CERTAIN.get(sign)).find(Boolean);
  if (certain !== undefined) return { cause: certain, message };
  // For any 404 it blames the model, in words of its own. Only a reply in the API's format can have done so too.
  if (status === 404) return { cause: ending.api_error_type ? 'bad_model' : 'transient', message };
  const cause = causeOfError({ status, codes: [ending.api_error_code, ending.api_error_type], message });
  if (detail !== 'usage_limit_reached') return { cause: cause ?? LIKELY.get(apiError?.kind) ?? 'other', message };
  // A window of the plan comes back by itself, whatever is said of the credits behind it.
  const resetsAt = limit?.status === 'rejected' && limit.rateLimitType !== 'overage' ? limit.resetsAt : null;
  if (resetsAt) return { cause: 'usage_limit', message, resetsAt: resetsAt * 1000 };
  return { cause: cause === 'balance' ? cause : 'usage_limit', message };
}

/** The failure behind a retry that pilot should not sit through. Null for a short wait within the CLI's count. */
export function stallOf(retry: z.infer<typeof retrySchema>, now: number): AgentFailure | null {
  const { error, error_status, attempt, max_retries, retry_delay_ms, usage_limit } = retry;
  if (usage_limit) {
    const resetsAt = usage_limit.resets_at ? usage_limit.resets_at * 1000 : now + retry_delay_ms;
    return { cause: 'usage_limit', message: 'Claude Code has hit a usage limit.', resetsAt };
  }
  const message = `Claude Code's call to the model failed (${[error_status, error].filter(Boolean).join(' ')}).`;
  if (retry_delay_ms > LONGEST_WAIT_OF_CLI) return { cause: 'transient', message, resetsAt: now + retry_delay_ms };
  return attempt > max_retries && error !== 'authentication_failed' ? { cause: 'transient', message } : null;
}
