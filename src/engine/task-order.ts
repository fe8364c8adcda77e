import { isFinished, isOpen, isStarted, type StartedTask, topOfStack } from '../state/queries.js';
import type { RunState, TaskState } from '../state/state.js';
import type { Action } from './actions.js';

const MAX_JOINED = 3;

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
  for (const { plan, joinedTo } of tasks) if (joinedTo !== null && openIds.has(joinedTo)) openIds.add(plan.id);
  return open.filter(({ plan }) => !plan.dependsOn.some((id) => openIds.has(id)));
}

/** The implementer says that its task cannot pass a gate without the next, and the next may be taken in. */
export function joinAction({ plan, work }: StartedTask, { tasks }: RunState): Action | null {
  const last = work.attempts.at(-1);
  const asks = last?.round === work.round - 1 && last.outcome?.kind === 'worked' && last.outcome.result.join_next;
  const members = [plan.id, ...tasks.filter(({ joinedTo }) => joinedTo === plan.id).map((task) => task.plan.id)];
  if (!asks || work.commits.length > 0 || members.length >= MAX_JOINED) return null;
  const others = tasks.filter((task) => isOpen(task) && task.plan.id !== plan.id);
  const next = tasks.slice(tasks.findIndex((task) => task.plan.id === plan.id) + 1).find(isOpen);
  if (next === undefined || next.work !== null || next.plan.forPerson || next.plan.platform !== plan.platform)
    return null;
  return others.some((task) => next.plan.dependsOn.includes(task.plan.id))
    ? null
    : { kind: 'join', task: plan.id, next: next.plan.id };
}

/** No other task is left for the agents. */
export function isLastTask({ tasks }: RunState, { plan }: TaskState): boolean {
  return !tasks.some((other) => other.plan.id !== plan.id && isOpen(other) && !other.plan.forPerson);
}
