import { blocking, trackedFindings, withStatus } from '../state/finding-status.js';
import { lastGate, type StartedTask, tipOf, topOfStack } from '../state/queries.js';
import type { RunState, TaskWork } from '../state/state.js';
import type { Action } from './actions.js';
import { nextAttempt } from './retry.js';
import { answeredFindings } from './review-findings.js';
import { afterReviews, reviewerFor } from './review-rotation.js';
import { conflicted, gateStop, reviewLimit, unruled } from './stops.js';
import { isLastTask, joinAction } from './task-order.js';

/** The life of a task. */
export function nextStep(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const { id } = task.plan;
  const review = work.reviews.at(-1);
  if (work.withPerson !== null) return { kind: 'collect', task: id };
  switch (work.milestone) {
    case 'started':
      return nextAttempt(id, 'implement', 'implementer', state);
    case 'tree_taken':
      return joinAction(task, state) ?? { kind: 'gate', task: id };
    case 'gate_failed':
      return reworkOrStop(task, state);
    case 'gate_passed':
      return { kind: 'commit', task: id };
    case 'committed':
    case 'reviewed':
      return review?.answers === null ? { kind: 'answer', task: id } : reviewOrFinish(task, state);
    case 'answered':
      return review !== undefined && answeredFindings(review).some(({ deferred }) => !deferred)
        ? nextAttempt(id, 'fix', review.role, state)
        : reviewOrFinish(task, state);
    case 'lifted':
      return { kind: 'replay', task: id };
    case 'finished':
    case 'delivered':
      return { kind: 'deliver', task: id };
  }
}

/** A replay that fails goes to the implementer. For a conflict it has one try. */
function reworkOrStop(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const role = work.replay === null ? authorOf(work) : 'implementer';
  const hasConflicts = (work.replay?.conflicts.length ?? 0) > 0;
  const needsPerson = withStatus(trackedFindings(work), 'for_person').length > 0;
  if (!needsPerson && reworksUsed(work) < (hasConflicts ? 1 : state.inputs.rules.maxReworks)) {
    return nextAttempt(task.plan.id, 'rework', role, state);
  }
  return {
    kind: 'stop',
    stop:
      hasConflicts && !needsPerson
        ? conflicted(task, blocking(trackedFindings(work)))
        : gateStop(task, role, blocking(trackedFindings(work))),
  };
}

function reviewOrFinish(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const { id } = task.plan;
  const { rules } = state.inputs;
  const last = work.reviews.at(-1);
  const count = work.reviews.length - work.countFrom.reviews;
  const next = work.unapproved
    ? 'finish'
    : afterReviews(work.needsReview ? undefined : last?.result.verdict, count, rules.maxReviews);
  const review = (): Action => nextAttempt(id, 'review', reviewerFor(rules.reviewers, work.reviews.length + 1), state);
  if (next === 'review') return review();
  if (next === 'limit') return { kind: 'stop', stop: reviewLimit(task) };

  const unsettled = withStatus(trackedFindings(work), 'justified', 'rejected');
  if (unsettled.length > 0) {
    const wasPassedOver = count > 0 && last?.commit === tipOf(work);
    return wasPassedOver || count >= rules.maxReviews ? { kind: 'stop', stop: unruled(task, unsettled) } : review();
  }
  if (work.start.commit !== topOfStack(state).commit || work.adopted.length > 0) return { kind: 'replay', task: id };
  const gate = lastGate(work);
  const needsFinalGate = rules.hasFinalCommands && isLastTask(state, task) && !(gate?.isFinal && gate.passed);
  return { kind: needsFinalGate ? 'gate_final' : 'finish', task: id };
}

/** The role whose tree is the newest. */
function authorOf({ attempts }: TaskWork): string {
  return attempts.findLast(({ outcome }) => outcome?.kind === 'worked')?.role ?? 'implementer';
}

/** Since the last other step of an agent, or since the person last cleared a stop. */
function reworksUsed({ attempts, countFrom }: TaskWork): number {
  const done = attempts
    .slice(countFrom.attempts)
    .filter(({ outcome }) => outcome?.kind === 'worked' || outcome?.kind === 'reviewed');
  return done.length - 1 - done.findLastIndex(({ step }) => step !== 'rework');
}
