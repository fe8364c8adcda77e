import { finalReviewOf } from '../state/final-review.js';
import { topOfStack } from '../state/queries.js';
import type { RunState } from '../state/state.js';
import { isVerified, openFeedback, standingReport } from '../state/versions.js';
import type { Action } from './actions.js';
import { addMend } from './final-mend.js';
import { nextAttempt } from './retry.js';
import { reviewerFor } from './review-rotation.js';
import { baseBroken, feedbackApproval } from './stops.js';

// The steps that belong to no task.

/** Once no task is open: the final review and its mend, the report, and for a verified OpenSpec change its archive. */
export function closingSteps(state: RunState): Action[] {
  const { rules, dialect } = state.inputs;
  if (state.stack.length + state.merged.length === 0) return [];
  if (standingReport(state) !== undefined) {
    return dialect === 'openspec' && isVerified(state) && state.spec.archive?.on !== topOfStack(state).commit
      ? [{ kind: 'archive_spec' }]
      : [];
  }
  const needsReview = rules.finalReview && state.stack.length > 1 && finalReviewOf(state) === null;
  if (!needsReview) return [addMend(state) ?? { kind: 'report' }];
  const last = state.own.attempts.at(-1);
  const isReviewed = last?.round === state.own.round && last.outcome?.kind === 'reviewed';
  return [
    isReviewed ? { kind: 'close_review' } : nextAttempt(null, 'final_review', reviewerFor(rules.reviewers, 2), state),
  ];
}

/** From the person's verdict on a report to new tasks in the plan. */
export function nextFeedbackStep(state: RunState): Action | null {
  if (openFeedback(state) !== undefined) {
    // The designer must see the whole stack, and what is being redone is not on it.
    if (state.queue.length > 0) return null;
    const last = state.own.attempts.at(-1);
    const isDesigned = last?.round === state.own.round && last.outcome?.kind === 'designed';
    return isDesigned ? { kind: 'add_phase' } : nextAttempt(null, 'feedback', 'designer', state);
  }
  const phase = state.phases.at(-1);
  if (phase?.isWritten === false) return { kind: 'write_phase' };
  if (!phase?.needsApproval) return null;
  const added = state.inputs.tasks.filter(({ id }) => id.startsWith(`fb${phase.round}-`));
  return { kind: 'stop', stop: feedbackApproval(added) };
}

export function checkBase({ baseGate, base, inputs, spec }: RunState): Action | null {
  if (inputs.dialect === 'openspec' && spec.problems === null) return { kind: 'validate_spec' };
  if (baseGate === null) return { kind: 'gate_base' };
  return baseGate.red.length === 0 || baseGate.approved
    ? null
    : { kind: 'stop', stop: baseBroken(base.source, baseGate) };
}
