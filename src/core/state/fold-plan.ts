import type { PlanTask } from '../format/tasks.js';
import { newTask, withOwnTasks } from './fold-own-tasks.js';
import { allWork, isFinished } from './queries.js';
import type { TaskState } from './state.js';

/** Tasks keep their history by id. One that left the plan stays if pilot worked on it. */
export function matchTasks(before: readonly TaskState[], tasks: readonly PlanTask[]): TaskState[] {
  const known = new Map(before.map((task) => [task.plan.id, task]));
  const ids = new Set(tasks.map(({ id }) => id));
  const gone = before.filter((task) => task.origin === null && allWork(task).length > 0 && !ids.has(task.plan.id));
  const matched = tasks.map((plan): TaskState => {
    const task = known.get(plan.id) ?? newTask(plan);
    const joinedTo = task.parts.length > 0 || (task.joinedTo !== null && ids.has(task.joinedTo)) ? task.joinedTo : null;
    return {
      ...task,
      isReopened: task.isReopened && !isTickedOff(task, plan),
      plan,
      joinedTo,
      dropped: task.dropped === 'by_command' && 'by_command',
    };
  });
  const left = gone.map(
    (task): TaskState =>
      isFinished(task) || (task.isReopened && task.work !== null)
        ? task
        : { ...task, dropped: task.dropped || 'unplanned' },
  );
  return withOwnTasks([...left, ...withJoinedPlans(matched)], before).map((task) =>
    afterRewording(task, known.get(task.plan.id)?.plan),
  );
}

/** A task that is being redone is open whatever its box says, unless the person ticks that after the new work has begun. */
function isTickedOff({ plan: before, work }: TaskState, plan: PlanTask): boolean {
  return plan.done && !before.done && work !== null && work.commits.length === 0 && work.replay === null;
}

/** A review of what a task used to ask says nothing of what it asks now, and an item that it has gained is yet to be done. */
function afterRewording(task: TaskState, before: PlanTask | undefined): TaskState {
  const { work, plan } = task;
  if (before === undefined || work?.finishedAt !== null) return task;
  const asked = ({ title, criteria }: PlanTask): string => [title, ...criteria.slice(1)].join('\n');
  const countIn = ({ items }: PlanTask, key: string): number =>
    items.filter((each) => titleIn(each) === titleIn(key)).length;
  const hasGained = plan.items.length > 1 && plan.items.some((key) => countIn(plan, key) > countIn(before, key));
  if (!hasGained && asked(before) === asked(plan)) return task;
  const again =
    hasGained && work.milestone !== 'started' ? ({ milestone: 'started', round: work.round + 1 } as const) : {};
  return { ...task, work: { ...work, needsReview: true, ...again } };
}

/** An item's key without its id, and without its number among those that read alike. */
function titleIn(key: string): string {
  return key.replace(/^\S*|#\d+$/g, '');
}

export function withJoined(tasks: readonly TaskState[], host: string, next: string): TaskState[] {
  const guest = tasks.find(({ plan }) => plan.id === next)?.plan;
  return tasks.map((task) => {
    if (task.plan.id === next) return { ...task, joinedTo: host };
    return task.plan.id === host && guest !== undefined ? { ...task, plan: merged(task.plan, guest) } : task;
  });
}

function withJoinedPlans(tasks: TaskState[]): TaskState[] {
  return tasks.reduce(
    (all, { plan, joinedTo }) => (joinedTo === null ? all : withJoined(all, joinedTo, plan.id)),
    tasks,
  );
}

function merged(one: PlanTask, other: PlanTask): PlanTask {
  const both = (key: 'criteria' | 'verify' | 'files' | 'items'): string[] => [...new Set([...one[key], ...other[key]])];
  return {
    ...one,
    title: `${one.title}; ${other.title}`,
    text: `${one.text}\n\n${other.text}`,
    criteria: both('criteria'),
    verify: both('verify'),
    files: both('files'),
    items: both('items'),
    protectedAreas: [...one.protectedAreas, ...other.protectedAreas],
    expectedLines:
      one.expectedLines === null || other.expectedLines === null ? null : one.expectedLines + other.expectedLines,
  };
}
