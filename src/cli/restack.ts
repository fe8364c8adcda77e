import { relative } from 'node:path';
import { REARRANGED, rearrange } from '../engine/rearrange.js';
import { taskNamed, type Wish } from '../engine/restack.js';
import { Repository } from '../hub/repository.js';
import { allWork, needsPerson } from '../state/queries.js';
import type { RunState } from '../state/state.js';
import { PilotError } from '../support/errors.js';
import { findRun } from './locate.js';
import { thisMachine } from './machine.js';
import { withProgress } from './run.js';
import { describeEnd } from './views/outcome.js';

export function sync(plan: string | undefined): Promise<number> {
  return restack(plan, () => ({ followBase: true }), true);
}

export function drop(id: string, plan: string | undefined): Promise<number> {
  const wish = (state: RunState): Wish => {
    const task = taskNamed(id, state);
    return task.dropped ? {} : { dropped: [task.plan.id] };
  };
  return restack(plan, wish, true);
}

export function redo(id: string, plan: string | undefined, { note = '' }: { note?: string }): Promise<number> {
  const wish = (state: RunState): Wish => {
    const task = taskNamed(id, state);
    if (allWork(task).length === 0 && !task.dropped && task.joinedTo === null) {
      throw new PilotError(
        `pilot has not done task ${id}.`,
        'If its box is ticked, untick it. `pilot run` then does it.',
      );
    }
    return { redone: [{ task: task.plan.id, note: note.trim() }] };
  };
  return restack(plan, wish, false);
}

async function restack(plan: string | undefined, wishOf: (state: RunState) => Wish, replays: boolean): Promise<number> {
  const repository = await Repository.around(process.cwd(), process.env);
  const { root } = repository;
  const { dir, state: before } = findRun(root, plan);
  const state = await withProgress((progress) =>
    rearrange(relative(root, dir), wishOf, replays, thisMachine(repository, progress)),
  );
  const isSame = JSON.stringify([before.tasks, before.base]) === JSON.stringify([state.tasks, state.base]);
  process.stdout.write(`\n${isSame ? 'The stack is as it was.\n\n' : ''}${await describeEnd(state, root)}\n`);
  return replays && (needsPerson(state).length > 0 || (state.pause ?? REARRANGED) !== REARRANGED) ? 2 : 0;
}
