import type { Event } from '../../core/format/events.js';
import { freeLane } from '../../core/policy/lanes.js';
import { topOfStack } from '../../core/state/queries.js';
import type { Context } from '../context.js';

// Both are recorded at once: the next decision must see the lane as taken, and the stack's new top.

export function start(task: string, context: Context): Event[] {
  const state = context.state();
  context.record({
    type: 'task_started',
    task,
    branch: `${state.name}-${task}`,
    start: topOfStack(state),
    lane: freeLane(state),
  });
  return [];
}

export function finish(task: string, context: Context): Event[] {
  context.record({ type: 'task_finished', task });
  return [];
}
