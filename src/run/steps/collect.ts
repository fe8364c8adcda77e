import { isDeepStrictEqual } from 'node:util';
import type { Event } from '../../core/format/events.js';
import type { Point } from '../../core/format/records.js';
import { editsClashed } from '../../core/policy/stops.js';
import { newestCommit, startedTask, tipOf } from '../../core/state/queries.js';
import type { TaskWork } from '../../core/state/state.js';
import { Clone } from '../../gate/clone.js';
import { UnusableTree } from '../../git/bundles.js';
import type { Taken } from '../../git/take.js';
import { PilotError } from '../../support/errors.js';
import type { Context } from '../context.js';
import { roleNamed } from '../roles.js';
import { pinTree, withPlan } from '../workspace/pins.js';
import { handEditOf } from './hand-edit.js';
import { showTree } from './offer.js';

/** After a stop, takes what the person committed on the wip branch or edited in `pilot shell`. */
export async function collect(task: string, context: Context): Promise<Event[]> {
  const started = startedTask(context.state(), task);
  const { work } = started;
  const { wip = null, shells = [] } = work.withPerson ?? {};
  const unchanged = await withPlan(task, await context.hub.treeOf(newestCommit(work)), 'ticked', context);
  const edited = async (taken: Taken | null): Promise<Taken[]> => {
    if (taken === null) return [];
    const tree = await withPlan(task, taken.tree, 'ticked', context);
    return tree === unchanged ? [] : [{ ...taken, tree }];
  };

  const fromBranch = wip === null ? null : await takeBranch(wip, work, context);
  const onBranch = await edited(fromBranch && { tree: fromBranch.tree });
  const fromShells: (Taken | null)[] = [];
  for (const role of shells) fromShells.push(await takeShell(role, work, context));
  const inShells = (await Promise.all(fromShells.map(edited))).flat();

  const all = [...onBranch, ...inShells];
  if (new Set(all.map(({ tree }) => tree)).size <= 1) {
    // The person may have changed only what no tree holds, such as a file under a submodule.
    const taken = all.at(-1) ?? fromShells.find((each) => each && !isDeepStrictEqual(each.leftOut, work.pin?.leftOut));
    if (!taken) return [{ type: 'edits_collected', task, pin: null }];
    const pin = await pinTree(task, taken, context);
    const byHand = await handEditOf(started, [newestCommit(work), pin.commit], fromBranch?.commits ?? [], context);
    return [{ type: 'edits_collected', task, pin, byHand }];
  }
  const kept: string[] = [];
  for (const { tree } of inShells) kept.push((await showTree(task, tree, `${work.branch}-shell`, context)).branch);
  return [{ type: 'edits_clashed', task, stop: editsClashed(task, wip?.branch ?? `${work.branch}-wip`, kept) }];
}

/** Null when the branch is as pilot left it, or gone. */
async function takeBranch(
  { branch, commit }: Point,
  work: TaskWork,
  context: Context,
): Promise<{ tree: string; commits: string[] } | null> {
  const { repository, hub, observer } = context;
  const now = (await repository.branches()).get(branch);
  if ((await repository.currentBranch()) === branch && (await repository.uncommittedPaths()).length > 0) {
    observer.warn(`Only what is committed on ${branch} is taken. Your checkout has changes that are not.`);
  }
  if (now === undefined || now === commit) return null;
  const tip = await repository.sendCommits(hub, branch, `refs/pilot/persons/${branch}/${now}`);
  const listing = await hub.git.text([
    'rev-list',
    '--reverse',
    '--first-parent',
    '--no-merges',
    tip,
    `^${commit}`,
    `^${tipOf(work)}`,
  ]);
  return { tree: await hub.treeOf(tip), commits: listing.split('\n').filter(Boolean) };
}

/** Null when the sandbox has been lost, since its empty clone is nobody's edit. */
async function takeShell(role: string, work: TaskWork, context: Context): Promise<Taken | null> {
  const { sandbox } = await context.sandboxes.forRole(roleNamed(role, context.config));
  const clone = new Clone(context.hub, sandbox);
  if (!(await clone.isCheckedOut())) {
    context.observer.warn(`The sandbox of ${role} was replaced, so edits made in \`pilot shell\` are gone.`);
    return null;
  }
  try {
    return await clone.take(newestCommit(work), work.start.commit);
  } catch (error) {
    if (!(error instanceof UnusableTree)) throw error;
    throw new PilotError(error.message, `Mend that in \`pilot shell --role ${role}\`, and run again.`);
  }
}
