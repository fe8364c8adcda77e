import type { AgentStep } from '../format/records.js';
import { openAmendments } from '../state/amendments.js';
import { trackedFindings, withStatus } from '../state/finding-status.js';
import {
  isOffTheStack,
  lastGate,
  lastOwnGate,
  needsEarlyReplay,
  type StartedTask,
  tipOf,
  topOfStack,
} from '../state/queries.js';
import type { Review, RunState, TaskWork } from '../state/state.js';
import type { Action } from './actions.js';
import { hostOf, lostHeadStart, startOverInstead } from './ahead.js';
import { givenUpInstead } from './final-mend.js';
import { afterFailedGate, implementerOf, replanAtReviewLimit } from './ladder.js';
import { nextAttempt } from './retry.js';
import { answeredFindings, answersTo, recommendedAnswer } from './review-findings.js';
import { nextFix } from './review-fixes.js';
import { afterReviews, reviewerFor } from './review-rotation.js';
import { reviewLimit, reviewQuestion, unruled } from './stops.js';
import { isLastTask, joinAction } from './task-order.js';

export function nextStep(task: StartedTask, state: RunState): Action {
  return lostHeadStart(task, state) ?? startOverInstead(givenUpInstead(afterMilestone(task, state), task), task, state);
}

/** The life of a task. */
function afterMilestone(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const { id } = task.plan;
  const review = work.reviews.at(-1);
  if (work.withPerson !== null) return { kind: 'collect', task: id };
  if (hostOf(task, state) === undefined && needsEarlyReplay(task, state)) return { kind: 'replay', task: id };
  switch (work.milestone) {
    case 'started':
      return nextAttempt(id, firstStep(task), implementerOf(work), state);
    case 'tree_taken':
      return joinAction(task, state) ?? { kind: 'gate', task: id };
    case 'gate_failed':
      return afterFailedGate(task, state);
    case 'gate_passed':
      return { kind: 'commit', task: id };
    case 'committed':
    case 'reviewed':
      return review?.answers === null ? answerOrAsk(id, review, state) : reviewOrFinish(task, state);
    case 'answered':
      return (review && nextFix(task, review, state)) ?? reviewOrFinish(task, state);
    case 'lifted':
      return { kind: 'replay', task: id };
    case 'finished':
    case 'delivered':
      return { kind: 'deliver', task: id };
  }
}

/** A fresh try at an amendment starts from the finished work. */
function firstStep({ origin, work }: StartedTask): AgentStep {
  if (openAmendments(work).length > 0 && work.commits.length > 0) return 'amend';
  return origin?.kind === 'mend' ? 'fix' : 'implement';
}

function answerOrAsk(task: string, review: Review, { mode }: RunState): Action {
  const { findings } = review.result;
  const answers = answersTo(findings, review.ticks);
  if (answers.every((each) => each !== null)) return { kind: 'answer', task, answers, carried: null };
  const open = findings.filter((_, index) => answers[index] === null);
  const stop = reviewQuestion(task, review, open);
  const recommended = findings.map((each, index) => answers[index] ?? recommendedAnswer(each));
  return mode.keepGoing && review.problem === null && recommended.every((each) => each !== null)
    ? { kind: 'answer', task, answers: recommended, carried: stop }
    : { kind: 'stop', stop };
}

/** Another review would see the same commit, and have nothing new to judge. */
function isAllDeferred(work: TaskWork): boolean {
  const last = work.reviews.at(-1);
  const answers = last?.commit === tipOf(work) && !work.needsReview ? answeredFindings(last) : [];
  return answers.length > 0 && answers.every(({ deferred }) => deferred);
}

function reviewOrFinish(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const { id } = task.plan;
  const { rules } = state.inputs;
  const isOnTop = work.start.commit === topOfStack(state).commit && work.adopted.length === 0;
  if (isOffTheStack(work) && hostOf(task, state) === undefined) return { kind: 'replay', task: id };
  if (openAmendments(work).length > 0)
    return isOnTop ? nextAttempt(id, 'amend', 'implementer', state) : { kind: 'replay', task: id };
  const last = work.reviews.at(-1);
  const count = work.reviews.length - work.countFrom.reviews;
  const next =
    work.unapproved || isAllDeferred(work)
      ? 'finish'
      : afterReviews(work.needsReview ? undefined : last?.result.verdict, count, rules.maxReviews);
  const review = (): Action => nextAttempt(id, 'review', reviewerFor(rules.reviewers, work.reviews.length + 1), state);
  // A review brings the exam along.
  if (next === 'review') return review();
  if (lastOwnGate(work)?.isExamDue) return { kind: 'examine', task: id };
  if (next === 'limit') return replanAtReviewLimit(task, state) ?? { kind: 'stop', stop: reviewLimit(task) };

  const unsettled = withStatus(trackedFindings(work), 'justified', 'rejected');
  if (unsettled.length > 0) {
    const wasPassedOver = count > 0 && last?.commit === tipOf(work);
    return wasPassedOver || count >= rules.maxReviews ? { kind: 'stop', stop: unruled(task, unsettled) } : review();
  }
  if (!isOnTop) return { kind: 'replay', task: id };
  const gate = lastGate(work);
  const needsFinalGate = rules.hasFinalCommands && isLastTask(state, task) && !(gate?.isFinal && gate.passed);
  return { kind: needsFinalGate ? 'gate_final' : 'finish', task: id };
}
