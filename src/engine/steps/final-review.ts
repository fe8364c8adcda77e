import { defaultReviewResult, reviewResultSchema } from '../../agents/results.js';
import { flawOf, settleReview } from '../../review/findings.js';
import { stackCriteria } from '../../review/stack-criteria.js';
import type { Event } from '../../state/events.js';
import type { Outcome } from '../../state/records.js';
import { stackSubject } from '../../state/versions.js';
import type { Turn } from '../actions.js';
import { attempt } from '../attempt.js';
import type { Context } from '../context.js';

/** One fresh look at the whole stack, since a later task can undo an earlier one. */
export async function finalReview(turn: Turn, context: Context): Promise<Event[]> {
  const criteria = stackCriteria(context.state());
  const { reply, spend, toolCalls } = await attempt(
    turn,
    reviewResultSchema,
    defaultReviewResult(criteria.length),
    context,
  );
  const outcome = (): Outcome => {
    if ('failure' in reply) return { kind: 'failed', failure: reply.failure };
    if (reply.result.status === 'escalated') return { kind: 'escalated', result: reply.result };
    const flaw = flawOf(reply.result, criteria, toolCalls);
    if (flaw !== null) return { kind: 'failed', failure: { cause: 'no_result', message: flaw } };
    return { kind: 'reviewed', result: settleReview(reply.result, criteria, []), document: '' };
  };
  return [{ type: 'attempt_finished', task: null, outcome: outcome(), pin: null, spend }];
}

export function closeReview(context: Context): Event[] {
  const state = context.state();
  const { role = '', outcome } = state.own.attempts.at(-1) ?? {};
  if (outcome?.kind !== 'reviewed') throw new Error('The stack has not been reviewed.');
  const review = { subject: stackSubject(state), role, criteria: stackCriteria(state), result: outcome.result };
  return [{ type: 'stack_reviewed', review }];
}
