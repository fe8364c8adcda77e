import type { Event } from '../../state/events.js';
import { startedTask, tipOf } from '../../state/queries.js';
import type { Context } from '../context.js';
import { branchTaken } from '../stops.js';
import { tickInPlace, ticksInPlace } from '../ticks.js';

/** Gives a finished task to the person: its branch, in place of pilot's own wip branches, and its tick. Doing it twice changes nothing. */
export async function deliver(task: string, context: Context): Promise<Event[]> {
  const { repository, hub, observer } = context;
  const state = context.state();
  const { work } = startedTask(state, task);
  const base = state.stack[0] === task ? [state.base] : [];
  for (const point of [...base, { branch: work.branch, commit: tipOf(work) }]) {
    if (!(await repository.addBranch(hub, point))) return [{ type: 'stopped', stop: branchTaken(task, point.branch) }];
  }
  for (const wip of work.wips) {
    if ((await hub.resolve(`refs/heads/${wip.branch}`)) === wip.commit) await repository.removeBranch(wip);
  }
  if (ticksInPlace(state) && !(await tickInPlace(repository.root, state, [task], true))) {
    observer.warn(`${state.planPath} is gone, so ${task} is not ticked there.`);
  }
  return [{ type: 'task_delivered', task }];
}
