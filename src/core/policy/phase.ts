import { openCarried, openStops } from '../state/queries.js';
import type { Phase, RunState } from '../state/state.js';
import { isVerified } from '../state/versions.js';
import { taskOf } from './actions.js';
import { decide } from './decide.js';

export function phaseOf(state: RunState, isRunning: boolean, now: number): Phase {
  const actions = decide(state);
  const hasWork = actions.length > 0;
  if (openStops(state).length > 0 && !(isRunning && hasWork)) return 'stopped';
  if (state.pause !== null) return 'paused';
  if (!hasWork && openCarried(state).length > 0) return 'stopped';
  if (!hasWork) return isVerified(state) ? 'verified' : 'awaiting_check';
  if (!isRunning) return 'interrupted';
  const waiting = new Set(state.waits.filter(({ until }) => Date.parse(until) > now).map(({ task }) => task));
  return actions.every((action) => waiting.has(taskOf(action))) ? 'waiting' : 'running';
}
