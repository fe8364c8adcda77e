import { z } from 'zod';
import type { AgentFailure } from '../core/format/attempts.js';
import { OWN_REFUSAL } from '../sandbox/broker/model-route.js';
import { parseJson } from '../support/json.js';

type Cause = AgentFailure['cause'];

/** What a model server answered. The message is the server's or the CLI's, and never the agent's. */
export interface VendorError {
  status: number | null | undefined;
  /** Its `code` and `type`, the more exact one first. */
  codes?: readonly unknown[];
  message: string;
}

const CODES = new Map<unknown, Cause>([
  [OWN_REFUSAL, 'other'],
  ['authentication_error', 'auth'],
  ['invalid_api_key', 'auth'],
  ['account_deactivated', 'auth'],
  ['permission_error', 'auth'],
  ['model_not_found', 'bad_model'],
  ['billing_error', 'balance'],
  ['billing_hard_limit_reached', 'balance'],
  ['billing_not_active', 'balance'],
  ['credit_balance_exhausted', 'balance'],
  ['enforced_spend_limit_reached', 'balance'],
  ['insufficient_quota', 'balance'],
  ['content_filter', 'refusal'],
  ['content_policy_violation', 'refusal'],
  ['invalid_prompt', 'refusal'],
]);

const HTML = /<(!doctype html|html|head|body|title)\b/i;
/** Not "billing" or "quota" alone: the text of a passing rate limit may have those. */
const NAMES_BALANCE =
  /credit balance is too low|reached your [\w ]*API usage limits|spend(ing)? (limit|cap)|insufficient (credits?|balance|funds)|out of (usage )?credits/i;
const NAMES_CREDENTIAL = /\b(key|token|credentials?|account|organi[sz]ation|workspace|permissions?|scopes?)\b/i;
const REJECTS_CREDENTIAL =
  /(organization|account) (has been|is|was) (disabled|deactivated|suspended)|(invalid|incorrect) api.key/i;
const REJECTS_MODEL =
  /\bmodel\b(:| \S+)? (is not supported|does not exist|not found)|(invalid|unknown|unsupported) model|model identifier is invalid/i;
const REJECTS_CONTENT = /blocked by content filtering|violat\w+ our usage polic/i;

const detailSchema = z.object({
  message: z.string(),
  code: z.unknown().optional(),
  type: z.unknown().optional(),
  details: z.object({ error_code: z.unknown() }).optional().catch(undefined),
});

const bodySchema = z.union([
  z.object({ error: detailSchema }).transform(({ error }) => error),
  z.object({ detail: z.string() }).transform(({ detail }): z.infer<typeof detailSchema> => ({ message: detail })),
  detailSchema,
]);

/** Reads an error's body in either vendor's format. Any other body is the message as it is. */
export function errorIn(status: number, body: string): VendorError {
  const error = bodySchema.safeParse(parseJson(body)).data;
  if (error === undefined) return { status, message: body };
  return { status, message: error.message, codes: [error.details?.error_code, error.code, error.type] };
}

/** Undefined when neither a code nor the status tells. */
export function causeOfError({ status, codes = [], message }: VendorError): Cause | undefined {
  if (status === 401) return 'auth';
  if (status && status >= 499) return 'transient';
  const coded = codes.map((code) => CODES.get(code)).find(Boolean);
  if (coded !== undefined || !status) return coded;
  if (status === 402) return 'balance';
  if (status === 413) return 'lost_conversation';
  // A page is a gateway's, whatever words it has.
  if (HTML.test(message)) return 'transient';
  if (NAMES_BALANCE.test(message)) return 'balance';
  return causeOfRejection(status, message);
}

/** Outages have looked like a 403 and like a 404, so each is final only when it names what is wrong. */
function causeOfRejection(status: number, message: string): Cause | undefined {
  if (status === 403 || status === 404) {
    if (/\bmodel\b/i.test(message)) return 'bad_model';
    return status === 403 && NAMES_CREDENTIAL.test(message) ? 'auth' : 'transient';
  }
  if (status === 400 || status === 422) {
    if (REJECTS_MODEL.test(message)) return 'bad_model';
    if (REJECTS_CONTENT.test(message)) return 'refusal';
    return REJECTS_CREDENTIAL.test(message) ? 'auth' : 'lost_conversation';
  }
  return [408, 409, 425, 429].includes(status) ? 'transient' : undefined;
}
