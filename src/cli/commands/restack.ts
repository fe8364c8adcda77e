import { allWork, needsPerson } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { type RestackRequest, taskNamed } from '../../run/open/restack.js';
import { REARRANGED, rearrange } from '../../run/rearrange.js';
import { PilotError } from '../../support/errors.js';
import { findRun, thisRepository } from '../locate.js';
import { thisMachine } from '../machine.js';
import { describeEnd } from '../views/outcome.js';
import { withProgress } from '../views/progress.js';

export function sync(plan: string | undefined): Promise<number> {
  return restack(plan, () => ({ followBase: true }), true);
}

export function drop(id: string, plan: string | undefined): Promise<number> {
  const request = (state: RunState): RestackRequest => {
    const task = taskNamed(id, state);
    return task.dropped ? {} : { dropped: [task.plan.id] };
  };
  return restack(plan, request, true);
}

export function redo(id: string, plan: string | undefined, { note = '' }: { note?: string }): Promise<number> {
  const request = (state: RunState): RestackRequest => {
    const task = taskNamed(id, state);
    if (allWork(task).length === 0 && !task.dropped && task.joinedTo === null) {
      throw new PilotError(
        `pilot has not done task ${id}.`,
        'If its box is ticked, untick it. `pilot run` then does it.',
      );
    }
    return { redone: [{ task: task.plan.id, note: note.trim() }] };
  };
  return restack(plan, request, false);
}

async function restack(
  plan: string | undefined,
  requestOf: (state: RunState) => RestackRequest,
  replays: boolean,
): Promise<number> {
  const repository = await thisRepository();
  const { run, state: before } = await findRun(repository, plan);
  const state = await withProgress((progress) => rearrange(run, requestOf, replays, thisMachine(repository, progress)));
  const isSame = JSON.stringify([before.tasks, before.base]) === JSON.stringify([state.tasks, state.base]);
  process.stdout.write(`\n${isSame ? 'The stack is as it was.\n\n' : ''}${await describeEnd(state, repository)}\n`);
  return replays && (needsPerson(state).length > 0 || (state.pause ?? REARRANGED) !== REARRANGED) ? 2 : 0;
}
