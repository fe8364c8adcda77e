import { isUnderWay } from '../state/attempts.js';
import { isOpen, isStarted, needsPerson, openCarried, openStops, type StartedTask } from '../state/queries.js';
import type { Phase, RunState } from '../state/state.js';
import { isVerified } from '../state/versions.js';
import { type Action, taskOf } from './actions.js';
import { decide } from './decide.js';
import { waitOf } from './lanes.js';

/** `isRunning` says that a process holds the run. */
export function phaseOf(state: RunState, isRunning: boolean, now: number): Phase {
  const actions = decide(state);
  const hasWork = actions.length > 0;
  if (state.pause !== null) return openStops(state).length > 0 ? 'stopped' : 'paused';
  // One that ends in order has done all that it can, and with `--wait` it does not end at a stop.
  if (!isRunning && (hasWork || (state.mode.waits && needsPerson(state).length > 0))) return 'interrupted';
  if (!hasWork && openStops(state).length + openCarried(state).length > 0) return 'stopped';
  if (!hasWork) return isVerified(state) ? 'verified' : 'awaiting_check';
  const waiting = new Set(state.waits.filter(({ until }) => Date.parse(until) > now).map(({ task }) => task));
  return actions.every((action) => waiting.has(taskOf(action))) ? 'waiting' : 'running';
}

/** Whether a run that is alive has a step to finish before it can pause. One that only waits pauses at once. */
export function isInStep(state: RunState, now: number): boolean {
  return phaseOf(state, true, now) === 'running' || state.tasks.filter(isStarted).some((task) => isBusy(task, state));
}

/**
 * The ids of the started tasks on which a run that is alive is not working just now: they wait for a time, for another task,
 * or for a role that is at work in another lane. A task that is joined to another waits with that one.
 */
export function waitingTasks(state: RunState): string[] {
  const actions = decide(state);
  const started = state.tasks.filter(isOpen).filter(isStarted);
  const attempts = started.flatMap(({ work }) => work.attempts.slice(-1)).filter((each) => isUnderWay(each, state));
  const canBegin = (action: Action): boolean =>
    action.kind !== 'attempt' || !attempts.some(({ role }) => role === action.role);
  const waiting = started.filter((task) => {
    const next = actions.find((action) => taskOf(action) === task.plan.id);
    return !isBusy(task, state) && (next === undefined || !canBegin(next) || waitOf(task, state) !== undefined);
  });
  const ids = new Set(waiting.map(({ plan }) => plan.id));
  return state.tasks.flatMap(({ plan, joinedTo }) => (ids.has(joinedTo ?? plan.id) ? plan.id : []));
}

function isBusy({ work }: StartedTask, state: RunState): boolean {
  return [...work.attempts.slice(-1), ...work.gates.slice(-1)].some((step) => isUnderWay(step, state));
}
