import type { Part } from '../format/records.js';
import type { PlanTask } from '../format/tasks.js';
import { isFinished } from './queries.js';
import type { Origin, RunState, TaskState } from './state.js';

// The tasks that pilot makes: the parts of a split task, and mends for the final review. The plan's file has none of them.

export function newTask(plan: PlanTask, origin: Origin | null = null): TaskState {
  return {
    plan,
    work: null,
    origin,
    parts: [],
    earlier: [],
    redoNote: '',
    tips: [],
    joinedTo: null,
    dropped: false,
    isReopened: false,
  };
}

/** The plan's tasks, each followed by its parts as it now reads, and then pilot's other tasks. `before` holds their histories. */
export function withOwnTasks(planned: readonly TaskState[], before: readonly TaskState[]): TaskState[] {
  const own = before.filter(({ origin }) => origin !== null);
  const partsOf = (whole: TaskState): TaskState[] =>
    whole.parts.map((part): TaskState => {
      const plan = planOf(part, whole);
      const task = own.find((each) => each.plan.id === part.id) ?? newTask(plan, { kind: 'part', of: whole.plan.id });
      const isUnplanned = whole.dropped === 'unplanned' && !isFinished(task) && !task.isReopened;
      return { ...task, plan, dropped: task.dropped === 'by_command' ? 'by_command' : isUnplanned && 'unplanned' };
    });
  const placed = planned.flatMap((task) => [task, ...partsOf(task)]);
  return [...placed, ...own.filter(({ plan }) => !placed.some((task) => task.plan.id === plan.id))];
}

export function withSplit(tasks: readonly TaskState[], id: string, parts: Part[]): TaskState[] {
  const split = (task: TaskState): TaskState => ({
    ...task,
    parts,
    joinedTo: parts.at(-1)?.id ?? null,
    work: task.work && { ...task.work, lane: null },
  });
  const planned = tasks.filter(({ origin }) => origin === null);
  return withOwnTasks(
    planned.map((task) => (task.plan.id === id ? split(task) : task)),
    tasks,
  );
}

export function withMend({ tasks, stackReview }: RunState, plan: PlanTask, positions: readonly number[]): TaskState[] {
  const findings = positions.flatMap((position) => stackReview?.result.findings[position] ?? []);
  return [...tasks, newTask(plan, { kind: 'mend', subject: stackReview?.subject ?? '', findings, givenUp: null })];
}

export function withMendGivenUp(task: TaskState, reason: string): TaskState {
  if (task.origin?.kind !== 'mend') return task;
  const work = task.work && { ...task.work, lane: null };
  return { ...task, work, dropped: 'given_up', origin: { ...task.origin, givenUp: reason } };
}

/**
 * A part may do no more than its task was allowed to. The last one has that task's criteria, commands and boxes, so
 * nothing that the designer leaves out is lost, and nothing is ticked before all of it holds.
 */
function planOf(part: Part, { plan: whole, parts }: TaskState): PlanTask {
  const { id, title, details } = part;
  const index = parts.indexOf(part);
  const before = parts[index - 1];
  const isLast = index === parts.length - 1;
  const duty = isLast
    ? 'With this part, all of that task must hold, whether or not a part names it:'
    : 'The rest of that task is for the later parts. It reads:';
  const place = `This is part ${index + 1} of ${parts.length} of task ${whole.id}, which the designer has split.`;
  return {
    ...whole,
    id,
    writtenId: undefined,
    title,
    text: [[title, ...details.map((detail) => `- ${detail}`)].join('\n'), `${place} ${duty}`, whole.text].join('\n\n'),
    criteria: [...new Set([title, ...details, ...(isLast ? whole.criteria : [])])],
    dependsOn: before === undefined ? whole.dependsOn : [before.id],
    verify: isLast ? whole.verify : [],
    items: isLast ? whole.items : [],
  };
}
