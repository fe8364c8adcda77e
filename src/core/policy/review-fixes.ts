import type { StartedTask } from '../state/queries.js';
import type { Review, RunState, TaskWork } from '../state/state.js';
import type { Action } from './actions.js';
import { recoveryOf } from './recovery-rules.js';
import { attemptsLeft, nextAttempt } from './retry.js';
import { answeredFindings } from './review-findings.js';

/** The attempt that makes a review's chosen changes. Null when none was chosen. */
export function nextFix({ plan, work }: StartedTask, review: Review, state: RunState): Action | null {
  const chosen = answeredFindings(review).filter(({ deferred }) => !deferred);
  if (chosen.length === 0) return null;
  if (attemptsLeft(work, state) <= 0 && isOptional(review)) return giveUpFix(plan.id);
  const isRepeat = chosen.some(({ finding }) => finding.repeats);
  return nextAttempt(plan.id, 'fix', isRepeat ? anotherFixer(work, review, state) : review.role, state);
}

/** Whether the work that fails its gate is only a fix that the task can do without. With no ladder, it stops instead. */
export function canGiveUpFix({ reviews, attempts, fallBackTo }: TaskWork, state: RunState): boolean {
  const review = reviews.at(-1);
  const isFix = attempts.slice(fallBackTo.attempts).some(({ step }) => step === 'fix');
  return recoveryOf(state).ladder.length > 0 && isFix && review !== undefined && isOptional(review);
}

export function giveUpFix(task: string): Action {
  return { kind: 'give_up', task, event: { type: 'fix_given_up', task } };
}

/** The reviewer passed the work as it was, and the person has asked for nothing. */
function isOptional({ result, answers, unmade }: Review): boolean {
  return result.verdict !== 'request_changes' && unmade === null && !answers?.some(({ byPerson }) => byPerson);
}

/** Whoever made the fix that fell short would most likely make it again. */
function anotherFixer({ attempts }: TaskWork, { role }: Review, state: RunState): string {
  const last = attempts.findLast(({ step, outcome }) => step === 'fix' && outcome?.kind === 'worked')?.role;
  return last === role ? (recoveryOf(state).roles[role]?.escalateTo ?? 'implementer') : role;
}
