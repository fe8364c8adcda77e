import type { Event } from '../../core/format/events.js';
import { branchTaken } from '../../core/policy/stops.js';
import { startedTask, tipOf } from '../../core/state/queries.js';
import type { Context } from '../context.js';
import { tickInPlace, ticksInPlace } from './ticks.js';

/** Gives a finished task to the person: its branch, in place of pilot's own wip branches, and its tick. Doing it twice changes nothing. */
export async function deliver(task: string, context: Context): Promise<Event[]> {
  const { repository, hub, observer } = context;
  const state = context.state();
  const { work, tips } = startedTask(state, task);
  const isBaseThere = state.base.tips.at(-1) === state.base.commit;
  const points = [...(isBaseThere ? [] : [state.base]), { branch: work.branch, commit: tipOf(work), tips }];
  for (const point of points) {
    const { isPlaced, keptAs } = await repository.placeBranch(hub, point, point.tips);
    if (!isPlaced) return [{ type: 'stopped', stop: branchTaken(task, point.branch) }];
    if (keptAs !== undefined && point.branch === work.branch) observer.tell(`  ${wayBack(point.branch, keptAs)}`);
  }
  for (const wip of work.wips) {
    if ((await hub.resolve(`refs/heads/${wip.branch}`)) === wip.commit) await repository.removeBranch(wip);
  }
  const isTickedInPlace = ticksInPlace(state) && (await tickInPlace(repository, state, [task], true));
  if (ticksInPlace(state) && !isTickedInPlace) {
    observer.warn(
      `${state.planPath} is gone or has changed, so ${task} is not ticked there. The next run ticks it, or asks.`,
    );
  }
  await hub.compact();
  return [{ type: 'task_delivered', task, isTickedInPlace }];
}

export function wayBack(branch: string, ref: string): string {
  return `The earlier ${branch} is kept. To get it back: git branch ${branch}-earlier ${ref}`;
}
