import { z } from 'zod';
import type { AgentFailure } from '../../core/format/attempts.js';
import type { ModelReply } from '../../sandbox/broker/model-route.js';
import { parseJson } from '../../support/json.js';
import { causeOfError, errorIn } from '../vendor-errors.js';

const AUTH_REQUIRED = -32_000;
const LONGEST_QUOTE = 500;

/** A quota that lasts for hours, as OpenAI's and Google's errors tell of it. */
const limitSchema = z.object({
  error: z.object({
    type: z.string().optional(),
    resets_at: z.number().optional(),
    details: z
      .array(
        z.object({
          retryDelay: z.string().optional(),
          violations: z.array(z.object({ quotaId: z.string() })).optional(),
        }),
      )
      .catch([]),
  }),
});

const dataSchema = z
  .object({ statusCode: z.number().optional(), details: z.string().optional(), errorName: z.string().optional() })
  .catch({});

const ERROR_NAMES: Record<string, AgentFailure['cause']> = {
  ProviderAuthError: 'auth',
  ContextOverflowError: 'lost_conversation',
  ProviderModelNotFoundError: 'bad_model',
};

/** What the model's server answered, as the broker saw it. */
export function failureOfReply({ status, end, retryAt }: ModelReply, now: number): AgentFailure {
  const error = errorIn(status, end);
  const message = `The call to the model failed (${status}): ${error.message.slice(0, LONGEST_QUOTE)}`;
  const { type, resets_at, details = [] } = limitSchema.safeParse(parseJson(end)).data?.error ?? {};
  const delay = Number.parseFloat(details.find(({ retryDelay }) => retryDelay)?.retryDelay ?? '');
  const resetsAt = resets_at ? resets_at * 1000 : (retryAt ?? (delay ? now + Math.ceil(delay * 1000) : undefined));
  const isDaily = details.some(({ violations }) => violations?.some(({ quotaId }) => quotaId.includes('PerDay')));
  const cause = type === 'usage_limit_reached' || isDaily ? 'usage_limit' : (causeOfError(error) ?? 'other');
  return { cause, message, ...(resetsAt && (cause === 'usage_limit' || cause === 'transient') ? { resetsAt } : {}) };
}

/** An agent's answer to a request of pilot's. Some give the model server's status as its code, or beside it. */
export function failureOfRequest(error: { code: number; message: string; data?: unknown }, tool: string): AgentFailure {
  const { statusCode, details = '', errorName = '' } = dataSchema.parse(error.data);
  const message = `${tool}: ${error.message} ${details}`.trim().slice(0, 2 * LONGEST_QUOTE);
  const status = statusCode ?? (error.code >= 400 && error.code < 600 ? error.code : null);
  const named = error.code === AUTH_REQUIRED ? 'auth' : ERROR_NAMES[errorName];
  return { cause: named ?? causeOfError({ status, message }) ?? 'other', message };
}
