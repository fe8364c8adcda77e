import { isFinished, isOpen, isStarted, type StartedTask, topOfStack } from '../state/queries.js';
import type { RunState, TaskState } from '../state/state.js';

export function taskUnderWay(state: RunState): StartedTask | undefined {
  const top = topOfStack(state).commit;
  return state.tasks.filter(isStarted).find((task) => {
    if (isFinished(task)) return task.work.milestone !== 'delivered';
    // A task that was set aside while others finished would no longer follow the stack, so it starts again.
    return isOpen(task) && !task.plan.forPerson && task.work.start.commit === top;
  });
}

/** Open tasks that wait for no other, in the plan's order. */
export function readyTasks({ tasks }: RunState): TaskState[] {
  const open = tasks.filter(isOpen);
  const openIds = new Set(open.map(({ plan }) => plan.id));
  return open.filter(({ plan }) => !plan.dependsOn.some((id) => openIds.has(id)));
}

/** No other task is left for the agents. */
export function isLastTask({ tasks }: RunState, { plan }: TaskState): boolean {
  return !tasks.some((other) => other.plan.id !== plan.id && isOpen(other) && !other.plan.forPerson);
}
