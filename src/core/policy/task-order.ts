import { isOpen, type StartedTask } from '../state/queries.js';
import type { RunState, TaskState } from '../state/state.js';
import type { Action } from './actions.js';

const MAX_JOINED = 3;

/** The implementer says that its task cannot pass a gate without the next, and the next may be taken in. */
export function joinAction({ plan, work, origin }: StartedTask, { tasks }: RunState): Action | null {
  const last = work.attempts.at(-1);
  const asks = last?.round === work.round - 1 && last.outcome?.kind === 'worked' && last.outcome.result.join_next;
  const members = [plan.id, ...tasks.filter(({ joinedTo }) => joinedTo === plan.id).map((task) => task.plan.id)];
  if (!asks || origin !== null || work.reviews.length > 0 || members.length >= MAX_JOINED) return null;
  const others = tasks.filter((task) => isOpen(task) && task.plan.id !== plan.id);
  const next = tasks.slice(tasks.findIndex((task) => task.plan.id === plan.id) + 1).find(isOpen);
  if (
    next === undefined ||
    next.work !== null ||
    next.origin !== null ||
    next.plan.forPerson ||
    next.plan.platform !== plan.platform
  )
    return null;
  return others.some((task) => next.plan.dependsOn.includes(task.plan.id))
    ? null
    : { kind: 'join', task: plan.id, next: next.plan.id };
}

/** No other task is left for the agents. */
export function isLastTask({ tasks }: RunState, { plan }: TaskState): boolean {
  return !tasks.some((other) => other.plan.id !== plan.id && isOpen(other) && !other.plan.forPerson);
}
