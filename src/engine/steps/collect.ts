import { UnusableTree } from '../../hub/bundles.js';
import { Clone } from '../../hub/clone.js';
import type { Event } from '../../state/events.js';
import { newestCommit, startedTask } from '../../state/queries.js';
import type { Point } from '../../state/records.js';
import { PilotError } from '../../support/errors.js';
import type { Context } from '../context.js';
import { pinTree, withPlan } from '../pins.js';
import { roleNamed } from '../scenes.js';
import { editsClashed } from '../stops.js';
import { showTree } from './offer.js';

/** After a stop, takes what the person committed on the wip branch or edited in `pilot shell`. */
export async function collect(task: string, context: Context): Promise<Event[]> {
  const { work } = startedTask(context.state(), task);
  const { wip = null, shells = [] } = work.withPerson ?? {};
  const unchanged = await withPlan(task, await treeOf(newestCommit(work), context), 'ticked', context);
  const edited = async (tree: string | null): Promise<string[]> => {
    const taken = tree === null ? unchanged : await withPlan(task, tree, 'ticked', context);
    return taken === unchanged ? [] : [taken];
  };

  const onBranch = await edited(wip === null ? null : await branchTree(wip, context));
  const inShells: string[] = [];
  for (const role of shells) inShells.push(...(await edited(await shellTree(role, newestCommit(work), context))));

  const [tree, ...others] = new Set([...onBranch, ...inShells]);
  if (others.length === 0) {
    return [{ type: 'edits_collected', task, pin: tree === undefined ? null : await pinTree(task, tree, context) }];
  }
  const kept: string[] = [];
  for (const each of inShells) kept.push((await showTree(task, each, `${work.branch}-shell`, context)).branch);
  return [{ type: 'edits_clashed', task, stop: editsClashed(task, wip?.branch ?? `${work.branch}-wip`, kept) }];
}

/** Null when the branch is as pilot left it, or gone. */
async function branchTree({ branch, commit }: Point, context: Context): Promise<string | null> {
  const { repository, hub, observer } = context;
  const now = (await repository.branches()).get(branch);
  if ((await repository.currentBranch()) === branch && (await repository.uncommittedPaths()).length > 0) {
    observer.warn(`Only what is committed on ${branch} is taken. Your checkout has changes that are not.`);
  }
  if (now === undefined || now === commit) return null;
  return treeOf(await repository.sendToHub(hub, branch, `refs/pilot/persons/${branch}/${now}`), context);
}

/** Null when the sandbox has been lost, since its empty clone is nobody's edit. */
async function shellTree(role: string, commit: string, context: Context): Promise<string | null> {
  const { sandbox } = await context.sandboxes.forRole(roleNamed(role, context.config));
  const clone = new Clone(context.hub, sandbox);
  if (!(await clone.isCheckedOut())) {
    context.observer.warn(`The sandbox of ${role} was replaced, so edits made in \`pilot shell\` are gone.`);
    return null;
  }
  try {
    return await clone.takeTree(commit);
  } catch (error) {
    if (!(error instanceof UnusableTree)) throw error;
    throw new PilotError(error.message, `Mend that in \`pilot shell --role ${role}\`, and run again.`);
  }
}

function treeOf(commit: string, { hub }: Context): Promise<string> {
  return hub.git.text(['rev-parse', `${commit}^{tree}`]);
}
