import type { Event } from '../../core/format/events.js';
import { freeLane } from '../../core/policy/lanes.js';
import { needsEarlyReplay, newestCommit, startedTask, tipOf, topOfStack } from '../../core/state/queries.js';
import { PILOT_IDENTITY } from '../../git/hub.js';
import { applyRange, type Range, recommit } from '../../git/merge.js';
import type { Context } from '../context.js';
import { withPlan } from '../workspace/pins.js';
import { handEditOf } from './hand-edit.js';

/** Carries a task's commits, and those that the person added, over to the top of the stack. The gate comes next. */
export async function replay(task: string, context: Context): Promise<Event[]> {
  const { hub, observer } = context;
  const state = context.state();
  const started = startedTask(state, task);
  const { work } = started;
  const isEarly = needsEarlyReplay(started, state);
  const start = topOfStack(state);
  observer.doing(`replaying on ${start.branch}`);
  await hub.setRef(`refs/pilot/replaced/${work.branch}/${tipOf(work).slice(0, 8)}`, tipOf(work));
  // The plan in each commit is the new start's, with this task's tick.
  const ticked = (tree: string): Promise<string> => withPlan(task, tree, 'ticked', context, { start: start.commit });

  const originals = [...work.commits, ...work.adopted];
  const commits = isEarly ? [] : await oneByOne(originals, start.commit, ticked, context);
  const theirs: Range[] = work.adopted.map((each) => [`${each}^`, each]);
  const { commit, conflicts } =
    commits.length > 0
      ? { commit: commits.at(-1) ?? '', conflicts: [] }
      : await allAtOnce(
          [[work.start.commit, isEarly ? newestCommit(work) : tipOf(work)], ...theirs],
          start.commit,
          ticked,
          context,
        );
  const pin = { ...(isEarly ? work.pin : {}), commit, tree: await hub.treeOf(commit) };
  await hub.setRef(`refs/pilot/pins/${work.branch}/replay-${pin.commit.slice(0, 8)}`, pin.commit);
  const [first] = work.commits;
  const message = first === undefined ? (work.replay?.message ?? '') : await messageOfAll(first, originals, context);
  const withTheirs = async (): Promise<string> =>
    (await allAtOnce(theirs, tipOf(work), async (tree) => tree, context)).commit;
  const byHand = theirs[0] && (await handEditOf(started, [tipOf(work), await withTheirs()], work.adopted, context));
  // Conflicts that an earlier replay left are still in the files.
  const open = [...new Set([...(isEarly ? (work.replay?.conflicts ?? []) : []), ...conflicts])];
  const lane = work.lane ?? freeLane(context.state());
  context.record({
    type: 'replayed',
    task,
    start,
    lane,
    pin,
    replay: { commits, conflicts: open, message },
    isEarly,
    byHand,
  });
  return [];
}

/** For the one commit that stands for several after a conflict. It names the others who wrote them. */
async function messageOfAll(first: string, all: readonly string[], { hub, identity }: Context): Promise<string> {
  const message = (await hub.git.text(['log', '-1', '--format=%B', first])).trim();
  const authors = (await hub.git.text(['log', '--no-walk=unsorted', '--format=%an <%ae>', ...all])).split('\n');
  const trailers = [...new Set(authors)]
    .filter((author) => !author.endsWith(`<${identity.email}>`))
    .map((author) => `Co-authored-by: ${author}`);
  return [message, ...trailers.filter((line) => !message.includes(line))].join('\n');
}

/** Each commit keeps its author and message. Empty when one of them conflicts, or none changes anything. */
async function oneByOne(
  originals: readonly string[],
  start: string,
  ticked: (tree: string) => Promise<string>,
  context: Context,
): Promise<string[]> {
  const { hub, identity } = context;
  const { planPath } = context.state().base;
  const commits: string[] = [];
  for (const original of originals) {
    const parent = commits.at(-1) ?? start;
    if ((await hub.resolve(`${original}^`)) === parent) {
      commits.push(original);
      continue;
    }
    const { tree, conflicts } = await applyRange(hub, parent, [`${original}^`, original], planPath);
    if (conflicts.length > 0) return [];
    const whole = await ticked(tree);
    const isEmpty = commits.length > 0 && whole === (await hub.resolve(`${parent}^{tree}`));
    if (!isEmpty) commits.push(await recommit(hub, original, whole, parent, identity));
  }
  return commits;
}

async function allAtOnce(
  ranges: readonly Range[],
  start: string,
  ticked: (tree: string) => Promise<string>,
  context: Context,
): Promise<{ commit: string; conflicts: string[] }> {
  const { hub } = context;
  const conflicts = new Set<string>();
  let commit = start;
  for (const range of ranges) {
    const merge = await applyRange(hub, commit, range, context.state().base.planPath);
    for (const path of merge.conflicts) conflicts.add(path);
    commit = await hub.commit(await ticked(merge.tree), start, 'A replay', PILOT_IDENTITY);
  }
  return { commit, conflicts: [...conflicts] };
}
