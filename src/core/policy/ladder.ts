import type { RungName } from '../format/records.js';
import { blocking, trackedFindings, withStatus } from '../state/finding-status.js';
import { freeTaskId, isOpen, type StartedTask } from '../state/queries.js';
import { replanOf } from '../state/recovery.js';
import type { Rung, RunState, TaskWork } from '../state/state.js';
import type { Action } from './actions.js';
import { tasksBehind } from './independence.js';
import { recoveryOf } from './recovery-rules.js';
import { attemptsLeft, nextAttempt } from './retry.js';
import { canGiveUpFix, giveUpFix } from './review-fixes.js';
import { conflicted, gateStop } from './stops.js';

type NextRung = Pick<Rung, 'name' | 'role'>;

/**
 * What follows a failed gate: reworks, then the rungs of `recovery.ladder`, then a stop. What only a person can allow stops
 * at once, and a conflict has one try.
 */
export function afterFailedGate(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const { id } = task.plan;
  const rung = currentRung(work);
  const role = work.replay === null || rung !== undefined ? authorOf(work) : 'implementer';
  const tracked = blocking(trackedFindings(work));
  const stop = (): Action => ({ kind: 'stop', stop: gateStop(task, role, tracked) });
  // A note in the place of a waiver is the person's no, which the agent then acts on.
  if (withStatus(tracked, 'for_person').length > 0)
    return state.notes.some((note) => note.task === id) ? nextAttempt(id, 'rework', role, state) : stop();
  if ((work.replay?.conflicts.length ?? 0) > 0)
    return reworksUsed(work) < 1
      ? nextAttempt(id, 'rework', role, state)
      : { kind: 'stop', stop: conflicted(task, tracked) };
  if (rung?.name === 'replan') return replanning(task, rung, state) ?? stop();

  const left = attemptsLeft(work, state);
  // Late in a task's life, the last attempt is better spent on freeing the tasks that wait for it.
  const isLate = work.reviews.length + work.rungs.length > 0 && !canGiveUpFix(work, state);
  const lastChance = left === 1 && isLate ? replanForOthers(task, state) : null;
  if (lastChance !== null) return lastChance;
  const hasAttempts = left > 0;
  if (hasAttempts && reworksUsed(work) < reworksAllowed(task, state)) return nextAttempt(id, 'rework', role, state);
  if (canGiveUpFix(work, state)) return giveUpFix(id);
  const [next] = rungsLeft(task, state);
  return next !== undefined && hasAttempts ? climb(id, next) : stop();
}

/** A task that its reviews do not pass goes straight to the designer, if others wait for it. Null when it must stop. */
export function replanAtReviewLimit(task: StartedTask, state: RunState): Action | null {
  const rung = currentRung(task.work);
  return rung?.name === 'replan' ? replanning(task, rung, state) : replanForOthers(task, state);
}

function replanForOthers(task: StartedTask, state: RunState): Action | null {
  const replan = rungsLeft(task, state).find(({ name }) => name === 'replan');
  const isWorthIt = attemptsLeft(task.work, state) > 0 && tasksBehind(task.plan.id, state).some(isOpen);
  return replan !== undefined && isWorthIt ? climb(task.plan.id, replan) : null;
}

function climb(task: string, { name, role }: NextRung): Action {
  return { kind: 'climb', task, event: { type: 'rung_taken', task, rung: name, role } };
}

/** Who takes the `implement` step. */
export function implementerOf(work: TaskWork): string {
  const rung = work.rungs.at(-1);
  return rung === undefined || rung.name === 'replan' ? 'implementer' : rung.role;
}

/** A split starts from nothing, so it is only for a task of the plan that the person has neither had nor worked on. */
export function canSplit({ plan, work, origin, tips }: StartedTask, { tasks }: RunState): boolean {
  const isHost = tasks.some(({ joinedTo }) => joinedTo === plan.id);
  return origin === null && tips.length + work.handEdits.length === 0 && !isHost;
}

/** The rung whose work has not passed yet, unless the person has acted since. */
function currentRung({ rungs, ladderFrom, fallBackTo }: TaskWork): Rung | undefined {
  return rungs.slice(Math.max(ladderFrom.rungs, fallBackTo.rungs)).at(-1);
}

/** A part is not replanned again, and a mend is tried once. */
function rungsLeft({ work, origin }: StartedTask, state: RunState): NextRung[] {
  const { ladder, roles } = recoveryOf(state);
  const roleFor: Record<RungName, string | null> = {
    fresh: 'implementer',
    other: roles.implementer?.escalateTo ?? null,
    replan: origin === null ? 'designer' : null,
  };
  const usable = (origin?.kind === 'mend' ? [] : ladder).flatMap((name) => {
    const role = roleFor[name];
    return role === null ? [] : { name, role };
  });
  return usable.slice(work.rungs.length - work.ladderFrom.rungs);
}

/** A rung shares the attempts that were left with the rungs above it, so that its reworks cannot use up their turn. */
function reworksAllowed(task: StartedTask, state: RunState): number {
  const { maxReworks } = state.inputs.rules;
  const rung = currentRung(task.work);
  if (rung === undefined) return maxReworks;
  const above = rungsLeft(task, state);
  const replans = above.filter(({ name }) => name === 'replan').length;
  const share = (attemptsLeft(task.work, state, rung.attempts) - replans) / (1 + above.length - replans);
  return Math.min(maxReworks, Math.ceil(share) - 1);
}

/** Null when the designer has no way on. Its own failures stop nothing more than the gate does. */
function replanning(task: StartedTask, rung: Rung, state: RunState): Action | null {
  const { id } = task.plan;
  if (rung.isSkipped) return null;
  const result = replanOf({ attempts: task.work.attempts.slice(rung.attempts) });
  if (result === undefined) {
    const action = nextAttempt(id, 'replan', rung.role, state);
    return action.kind === 'stop' ? null : action;
  }
  if (result.split.length === 0 || !canSplit(task, state)) return null;
  const parts = result.split.map((part, index) => ({ ...part, id: freeTaskId(`${id}-part${index + 1}`, state) }));
  return { kind: 'split', task: id, event: { type: 'task_split', task: id, parts } };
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
