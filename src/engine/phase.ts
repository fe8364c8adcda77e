import { currentWait, openStops } from '../state/queries.js';
import type { Phase, RunState } from '../state/state.js';
import { isVerified } from '../state/versions.js';
import { decide } from './decide.js';

export function phaseOf(state: RunState, isRunning: boolean, now: number): Phase {
  if (openStops(state).length > 0) return 'stopped';
  if (state.pause !== null) return 'paused';
  if (decide(state).length === 0) return isVerified(state) ? 'verified' : 'awaiting_check';
  if (!isRunning) return 'interrupted';
  return currentWait(state, now) === undefined ? 'running' : 'waiting';
}
