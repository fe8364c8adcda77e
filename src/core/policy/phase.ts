import { needsPerson, openCarried, openStops } from '../state/queries.js';
import type { Phase, RunState } from '../state/state.js';
import { isVerified } from '../state/versions.js';
import { taskOf } from './actions.js';
import { decide } from './decide.js';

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
