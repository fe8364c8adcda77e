import type { Event } from '../../state/events.js';
import { topOfStack } from '../../state/queries.js';
import type { Context } from '../context.js';

export function start(task: string, context: Context): Event[] {
  const state = context.state();
  return [{ type: 'task_started', task, branch: `${state.name}-${task}`, start: topOfStack(state) }];
}
