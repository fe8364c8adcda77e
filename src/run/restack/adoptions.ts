import type { Restack } from '../../core/format/records.js';
import { branchOf, type StartedTask, standingTasks, tipOf } from '../../core/state/queries.js';
import type { RunState, TaskState } from '../../core/state/state.js';
import { type Commit, commitsOf, describeCommit, isCopy } from '../../git/history.js';
import { type Hub, PILOT_IDENTITY } from '../../git/hub.js';
import { applyRange, isAncestor, type Landing } from '../../git/merge.js';
import { messageOf } from '../../support/errors.js';
import { oneLine } from '../../support/text.js';
import type { Machine } from '../context.js';

// What people have put on the stack's branches, here or on the remote. Only their own commits are taken: never the base's,
// and never those of another task.

interface Deps extends Pick<Machine, 'repository' | 'observer'> {
  state: RunState;
  hub: Hub;
}

/** By branch, the remote's tips that pilot did not make. For a merged request, that is the last commit that it had. */
export async function pushedTips(landed: ReadonlyMap<string, Landing>, deps: Deps): Promise<Map<string, string>> {
  const { state, hub, repository, observer } = deps;
  const tasks = standingTasks(state);
  const remote = await repository.remotes.forPushing(state.base.source);
  const pushed = new Map([...landed].flatMap(([branch, { head, isOwn }]) => (isOwn ? [[branch, head] as const] : [])));
  if (remote === null || tasks.length === 0) return pushed;
  try {
    const whole = branchOf(state, 'all');
    const heads = await repository.remotes.headsOf(remote, [...tasks.map(({ work }) => work.branch), whole]);
    for (const [branch, commit] of heads) {
      if (state.tasks.some(({ tips }) => tips.includes(commit))) continue;
      // What is pushed to the request for the whole plan belongs to its last task.
      const owner = branch === whole ? (tasks.at(-1)?.work.branch ?? '') : branch;
      pushed.set(owner, await repository.remotes.fetchToHub(hub, remote, `refs/heads/${branch}`, commit));
    }
  } catch (error) {
    observer.warn(`What was pushed to the stack's branches is not followed. ${messageOf(error).split('\n')[0]}`);
  }
  // A branch that a request was merged into holds the tasks above it too, and lands with them.
  for (const { into } of landed.values()) pushed.delete(into);
  return pushed;
}

export async function adoptions(
  pushed: ReadonlyMap<string, string>,
  base: string,
  deps: Deps,
): Promise<Restack['adopted']> {
  const { state, hub, repository } = deps;
  const branches = await repository.branches();
  const adopted: Restack['adopted'] = [];
  const seen: Commit[] = [];
  const below = [base, state.base.commit, ...state.base.tips];
  for (const task of standingTasks(state).filter(({ tips }) => tips.length > 0)) {
    const { plan, work, tips } = task;
    const known = [...tips, tipOf(work)];
    const others = [
      ...below,
      ...state.tasks.flatMap((each) => (each.plan.id === plan.id ? [] : lowerTips(each, task, state))),
    ];
    const here = branches.get(work.branch);
    if (here !== undefined && !known.includes(here))
      await repository.sendToHub(hub, work.branch, `refs/pilot/persons/${work.branch}/${here}`);
    for (const tip of new Set([here, pushed.get(work.branch)])) {
      if (tip === undefined || known.includes(tip)) continue;
      const theirs = await theirCommits(tip, task, { others, known, isHere: tip === here }, deps);
      if (theirs === null) continue;
      const fresh = theirs.filter((commit) => !seen.some((each) => isCopy(each, commit)));
      seen.push(...fresh);
      known.push(tip);
      below.push(tip);
      for (const id of [tip, ...fresh.map((each) => each.id)])
        await hub.setRef(`refs/pilot/persons/${work.branch}/adopted-${id}`, id);
      adopted.push({ task: plan.id, commits: fresh.map(({ id }) => id), tip });
    }
  }
  return adopted;
}

/** The tips of another task that hold none of this one's work, and so may be taken off its history. */
function lowerTips(other: TaskState, { plan }: StartedTask, state: RunState): string[] {
  const order = (other.dropped ? state.tasks : standingTasks(state)).map((each) => each.plan.id);
  return order.indexOf(other.plan.id) > order.indexOf(plan.id) ? [] : other.tips;
}

interface History {
  /** The bases, and the tasks below. */
  others: readonly string[];
  /** The task's own tips. */
  known: readonly string[];
  isHere: boolean;
}

/** Null for a remote branch that has only the name in common with the task's. */
async function theirCommits(tip: string, task: StartedTask, history: History, deps: Deps): Promise<Commit[] | null> {
  const { hub, state, observer } = deps;
  const { others, known, isHere } = history;
  const above = state.tasks.flatMap(({ tips }) => tips);
  const all = await commitsOf(hub, tip, [...others, ...known, ...above]);
  for (const merge of all.filter(({ parents }) => parents.length > 1)) {
    if ((await hub.git.text(['show', '--remerge-diff', '--format=', merge.id])) === '') continue;
    observer.warn(
      `The merge ${oneLine(describeCommit(merge), 200)} on ${task.work.branch} has edits of its own. pilot replays the task instead, without them.`,
    );
  }
  const added = all.filter(({ parents }) => parents.length === 1);
  const chain = (await commitsOf(hub, tip, others)).filter(({ parents }) => parents.length === 1);
  for (const ours of known.toReversed()) {
    if ((await hub.resolve(`${ours}^{commit}`)) === null) continue;
    if (await isAncestor(hub, ours, tip)) return added;
    const own = await commitsOf(hub, ours, others);
    const isCopied = (commit: Commit): boolean => own.slice(-1).some((each) => isCopy(each, commit));
    const end = added.some(isCopied) ? chain.findLastIndex(isCopied) + 1 : 0;
    if (end > 0) return [...(await reworkOf(chain.slice(0, end), own, task, deps)), ...chain.slice(end)];
  }
  const own = await commitsOf(hub, task.tips.at(-1) ?? tip, others);
  const isRelated = isHere || chain.some((commit) => own.some((each) => isCopy(each, commit)));
  return isRelated ? reworkOf(chain, own, task, deps) : null;
}

/** A branch that was amended, squashed or rebased counts as one commit: what it has beyond pilot's work on its own base. */
async function reworkOf(
  rewritten: readonly Commit[],
  own: readonly Commit[],
  task: StartedTask,
  { hub, state }: Deps,
): Promise<Commit[]> {
  const [first, last, ours] = [rewritten[0], rewritten.at(-1), own.at(-1)];
  const [fork, start] = [first?.parents[0], own[0]?.parents[0]];
  if (last === undefined || ours === undefined || fork === undefined || start === undefined) return [];
  const { planPath } = state.base;
  const expected =
    fork === start ? await hub.treeOf(ours.id) : (await applyRange(hub, fork, [start, ours.id], planPath)).tree;
  if ((await hub.changedPaths(expected, last.id)).every((path) => path === planPath)) return [];
  const parent = fork === start ? ours.id : await hub.commit(expected, fork, 'As pilot had it', PILOT_IDENTITY);
  const commit = await hub.commit(`${last.id}^{tree}`, parent, `Rework ${task.work.branch} by hand`, last.committer);
  return commitsOf(hub, commit, [parent]);
}
