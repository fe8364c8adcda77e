import { defaultReviewResult, reviewResultSchema } from '../../agents/results.js';
import type { Event } from '../../core/format/events.js';
import type { AttemptOutcome } from '../../core/format/records.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { flawOf, settleReview } from '../../core/policy/review-findings.js';
import { stackSubject } from '../../core/state/versions.js';
import type { Context } from '../context.js';
import { stackCriteria } from '../prompts/stack-criteria.js';
import { attempt } from './attempt.js';

/** One fresh look at the whole stack, since a later task can undo an earlier one. */
export async function finalReview(spec: AttemptSpec, context: Context): Promise<Event[]> {
  const criteria = stackCriteria(context.state());
  const { reply, spend, toolCalls } = await attempt(
    spec,
    reviewResultSchema,
    defaultReviewResult(criteria.length),
    context,
  );
  const outcome = (): AttemptOutcome => {
    if ('failure' in reply) return { kind: 'failed', failure: reply.failure };
    if (reply.result.status === 'escalated') return { kind: 'escalated', result: reply.result };
    const flaw = flawOf(reply.result, criteria, toolCalls);
    if (flaw !== null) return { kind: 'failed', failure: { cause: 'no_result', message: flaw } };
    return { kind: 'reviewed', result: settleReview(reply.result, criteria, []), document: '' };
  };
  return [{ type: 'attempt_finished', id: spec.id, task: null, outcome: outcome(), pin: null, spend }];
}

export function closeReview(context: Context): Event[] {
  const state = context.state();
  const { role = '', outcome } = state.own.attempts.at(-1) ?? {};
  if (outcome?.kind !== 'reviewed') throw new Error('The stack has not been reviewed.');
  const review = { subject: stackSubject(state), role, criteria: stackCriteria(state), result: outcome.result };
  return [{ type: 'stack_reviewed', review }];
}
