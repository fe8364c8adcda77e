import type { Inputs } from '../../core/format/records.js';
import type { PlanTask } from '../../core/format/tasks.js';
import {
  findTask,
  finishedTasks,
  isFinished,
  isStarted,
  leftForPerson,
  nameOf,
  type StartedTask,
  stackOf,
} from '../../core/state/queries.js';
import type { RunState, TaskState } from '../../core/state/state.js';
import { lookalikeOf } from '../../plan/identity/match.js';
import { setTicks } from '../../plan/tick.js';
import { oneLine } from '../../support/text.js';

type Live = Pick<Inputs, 'planText' | 'tasks' | 'dialect'>;

/** The finished tasks whose tick, which pilot put in the person's copy, is gone again. */
export function untickedIn(state: RunState, { planText, tasks, dialect }: Live): string[] {
  const open = new Map(tasks.filter(({ done }) => !done).map((task) => [task.id, task]));
  // Its box may be open because it was left for the person, or because it has none.
  const lacksTick = ({ plan, work }: StartedTask): boolean =>
    setTicks(planText, open.get(plan.id)?.items ?? [], true, { dialect, except: leftForPerson(work) }) !== planText;
  // The box of a split task is ticked by its last part.
  const asPlanned = (task: StartedTask): StartedTask => ({
    ...task,
    plan: state.tasks.find(({ parts }) => parts.at(-1)?.id === task.plan.id)?.plan ?? task.plan,
  });
  return stackOf(state)
    .map(asPlanned)
    .filter(({ plan, work }) => open.has(plan.id) && work.isTickedInPlace && work.milestone === 'delivered')
    .filter(lacksTick)
    .map(({ plan }) => plan.id);
}

/** What approving the edited plan would do, task by task. */
export function effectsOf(state: RunState, live: Live): string[] {
  const before = new Map(state.inputs.tasks.map((task) => [task.id, task]));
  const after = new Map(live.tasks.map((task) => [task.id, task]));
  const progress = new Map(
    state.tasks.map((task) => [task.plan.id, progressOf(findTask(state, task.joinedTo) ?? task)]),
  );
  const writtenId = (task: PlanTask): string => task.writtenId ?? task.id;
  const words = (task: PlanTask): string =>
    task.text.replace(/\[.\]/g, '').replace(writtenId(task), '').replace(/\s+/g, ' ');
  const kept = (ids: Iterable<string>): string[] => [...ids].filter((id) => before.has(id) && after.has(id));
  const order = kept(before.keys());
  const moved = kept(after.keys()).filter((id, index) => order[index] !== id);
  const deleted = [...before.keys()].filter((id) => !after.has(id));
  const differing = (aspect: (task: PlanTask) => string): PlanTask[] =>
    live.tasks.filter((task) => aspect(before.get(task.id) ?? task) !== aspect(task));
  const replaced = finishedTasks(state).flatMap(({ plan, origin }) =>
    after.has(plan.id) || origin !== null ? [] : plan,
  );
  const renumbered = differing(writtenId).map((task) => `${task.id} is now ${writtenId(task)}`);
  return [
    ...live.tasks.filter(({ id }) => !before.has(id)).map((task) => describeNew(task, progress.has(task.id), replaced)),
    ...deleted.map((id) => `${id} is deleted. ${DELETED[progress.get(id) ?? 'pending'].replace('ID', id)}`),
    ...differing(words).map(
      (task) => `${nameOf(task)} is reworded. ${REWORDED[progress.get(task.id) ?? 'pending'].replace('ID', task.id)}`,
    ),
    ...(renumbered.length === 0
      ? []
      : [`In the plan, ${renumbered.join(', ')}. Each keeps its id in pilot, with its work and its branch.`]),
    ...(moved.length === 0
      ? []
      : [
          `${moved.join(', ')} have changed places. Open tasks follow the new order, and finished ones keep theirs in the stack.`,
        ]),
    ...untickedIn(state, live).map(
      (id) => `${id} is unticked. It will be done again, and later tasks replayed. Tick it to keep its work.`,
    ),
  ];
}

function describeNew(task: PlanTask, hasWork: boolean, replaced: readonly PlanTask[]): string {
  if (hasWork) return `${nameOf(task)} is back in the plan, with the work that it had.`;
  if (task.done) return `${nameOf(task)} is new, and ticked, so it will not run. pilot has done no work for it.`;
  const lookalike = lookalikeOf(task, replaced);
  return lookalike === undefined
    ? `${nameOf(task)} is new. It will run on top of the finished work.`
    : `Is "${oneLine(task.title, 80)}" the finished task ${lookalike.id}, "${oneLine(lookalike.title, 80)}"? If so, tick its box. If not, it will run as the new task ${task.id}.`;
}

function progressOf(task: TaskState): keyof typeof DELETED {
  if (task.dropped === 'by_command') return 'dropped';
  if (isFinished(task)) return 'finished';
  return isStarted(task) ? 'started' : 'pending';
}

const DELETED = {
  dropped: 'It was dropped already.',
  pending: 'It will not run.',
  started: 'Its unfinished work is dropped.',
  finished: 'Its work stays in the stack; `pilot drop ID` takes that out.',
};

const REWORDED = {
  dropped: 'It stays dropped; `pilot redo ID` brings it back.',
  pending: 'It will run as it now reads.',
  started: 'It goes on from its files, and is reviewed as it now reads.',
  finished: 'Its work stays as it is; `pilot redo ID` does it again.',
};
