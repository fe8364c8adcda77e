import type { Inputs } from '../../core/format/records.js';
import { isFinished, isStarted } from '../../core/state/queries.js';
import type { RunState, TaskState } from '../../core/state/state.js';
import { withTicks } from '../steps/ticks.js';

type Live = Pick<Inputs, 'planText' | 'tasks'>;

/** The finished tasks whose tick, which pilot put in the person's copy, is gone again. */
export function untickedIn(state: RunState, live: Live): string[] {
  const open = new Set(live.tasks.filter(({ done }) => !done).map(({ id }) => id));
  const text = Buffer.from(live.planText);
  return state.tasks
    .filter(
      ({ plan, work }) =>
        open.has(plan.id) && state.stack.includes(plan.id) && work?.isTickedInPlace && work.milestone === 'delivered',
    )
    .map(({ plan }) => plan.id)
    .filter((id) => !withTicks(text, state, [id], true).equals(text));
}

/** What approving the edited plan would do, task by task. */
export function effectsOf(state: RunState, live: Live): string[] {
  const before = new Map(state.inputs.tasks.map((task) => [task.id, task]));
  const after = new Map(live.tasks.map((task) => [task.id, task]));
  const progress = new Map(state.tasks.map((task) => [task.plan.id, progressOf(task)]));
  const words = (text: string): string => text.replace(/\[.\]/g, '').replace(/\s+/g, ' ');
  const kept = (ids: Iterable<string>): string[] => [...ids].filter((id) => before.has(id) && after.has(id));
  const order = kept(before.keys());
  const moved = kept(after.keys()).filter((id, index) => order[index] !== id);

  const deleted = [...before.keys()].filter((id) => !after.has(id));
  const reworded = live.tasks.filter(
    ({ id, text }) => before.has(id) && words(before.get(id)?.text ?? '') !== words(text),
  );
  return [
    ...live.tasks
      .filter(({ id, done }) => !before.has(id) && !done)
      .map(({ id }) => `${id} is new. It will run on top of the finished work.`),
    ...deleted.map((id) => `${id} is deleted. ${DELETED[progress.get(id) ?? 'pending'].replace('ID', id)}`),
    ...reworded.map(({ id }) => `${id} is reworded. ${REWORDED[progress.get(id) ?? 'pending'].replace('ID', id)}`),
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
