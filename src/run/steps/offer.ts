import type { Event } from '../../core/format/events.js';
import type { Point } from '../../core/format/records.js';
import { pinOf, startedTask, tipOf } from '../../core/state/queries.js';
import { PILOT_IDENTITY } from '../../git/hub.js';
import { withoutOversized } from '../../git/oversized.js';
import { counted, oneLine } from '../../support/text.js';
import type { Context } from '../context.js';
import { withPlan } from '../workspace/pins.js';

/** Shows a stopped task's tree to the person as `NAME-ID-wip`, where they can look at it and commit a fix. */
export async function offer(task: string, context: Context): Promise<Event[]> {
  const { work } = startedTask(context.state(), task);
  const wip = await showTree(task, pinOf(work).tree, `${work.branch}-wip`, context);
  return [{ type: 'work_offered', task, wip }];
}

/** A branch that the person moved or has checked out stays as it is, and the tree goes to `NAME2`, `NAME3` and so on. */
export async function showTree(task: string, pinned: string, name: string, context: Context): Promise<Point> {
  const { hub, repository, observer } = context;
  const { work } = startedTask(context.state(), task);
  // With its tick, checking the branch out would look like the person ticking the task.
  const whole = await withPlan(task, pinned, 'unticked', context);
  const { tree, paths } = await withoutOversized(hub, tipOf(work), whole);
  if (paths[0] !== undefined) {
    observer.warn(
      `${name} leaves out ${counted(paths.length, 'file')} that would bloat your repository, such as ${oneLine(paths[0])}. \`pilot shell\` shows everything. If you commit on that branch, the task goes on without what is left out.`,
    );
  }
  const commit = await hub.commit(tree, tipOf(work), `Unfinished work on ${work.branch}`, PILOT_IDENTITY);
  const branches = await repository.branches();
  for (let number = 1; ; number++) {
    const branch = number === 1 ? name : `${name}${number}`;
    const existing = branches.get(branch);
    if (existing !== undefined && (await hub.resolve(`${existing}^{tree}`)) === tree)
      return { branch, commit: existing };
    const isOurs =
      work.wips.some((wip) => wip.branch === branch) && (await hub.resolve(`refs/heads/${branch}`)) === existing;
    if (existing !== undefined && !(isOurs && (await repository.removeBranch({ branch, commit: existing })))) continue;
    if ((await repository.placeBranch(hub, { branch, commit }, [])).isPlaced) return { branch, commit };
  }
}
