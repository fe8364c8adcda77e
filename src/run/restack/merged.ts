import type { Restack } from '../../core/format/records.js';
import { openAmendments } from '../../core/state/amendments.js';
import { type StartedTask, standingTasks, tipOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { commitsOf, isCopy } from '../../git/history.js';
import type { Hub } from '../../git/hub.js';
import { hasTaken, type Landing } from '../../git/merge.js';

interface Deps {
  state: RunState;
  hub: Hub;
}

/** The tasks that `base` has taken whole. One may have been merged alone, or in one squash with all below it. */
export async function mergedInto(
  base: string,
  adopted: Restack['adopted'],
  landed: ReadonlyMap<string, Landing>,
  deps: Deps,
): Promise<string[]> {
  const { state, hub } = deps;
  const { commit: since, planPath, source } = state.base;
  const messages = (await hub.git.text(['log', '--format=%B', base, `^${since}`])).split(/\s*\n\s*/);
  const merged = new Set<string>();
  for (const task of standingTasks(state).reverse()) {
    const { plan, work, earlier, tips } = task;
    if (merged.has(plan.id) || tips.length === 0) continue;
    const theirs = adopted.filter((each) => each.task === plan.id);
    const added = [...work.adopted, ...theirs.flatMap(({ commits }) => commits)];
    const tip =
      theirs.at(-1)?.tip ?? (work.replay === null && work.adopted.length === 0 ? tipOf(work) : (tips.at(-1) ?? ''));
    const isTaken = async (from: string): Promise<boolean> => {
      // Each side may hold what the other lacks: the remote a colleague's commit, and this one an amendment.
      const sides = new Set([
        tip,
        ...theirs.map((each) => each.tip),
        ...(work.amendments.length > 0 ? [tipOf(work)] : []),
      ]);
      for (const side of sides) if (!(await hasTaken(hub, base, since, [from, side], planPath))) return false;
      return true;
    };
    // Whoever merged it may have had to edit it, but the trailer stays.
    const isNamed =
      added.length + earlier.length + work.amendments.length === 0 &&
      work.handEdits.every(({ isMend }) => isMend) &&
      messages.includes(`Pilot-Task: ${state.name} ${plan.id}`);
    const landing = landed.get(work.branch);
    const place = state.stack.indexOf(plan.id);
    if (place > 0 && (await isTaken(since))) {
      for (const id of state.stack.slice(0, place + 1)) merged.add(id);
    } else if (
      isNamed ||
      (landing?.into === source && (await holdsAll(landing.head, task, added, deps))) ||
      (await isTaken(work.start.commit))
    ) {
      merged.add(plan.id);
    }
  }
  // What is still to be done to a task would otherwise be lost with it.
  return standingTasks(state).flatMap(({ plan, work }) =>
    merged.has(plan.id) && openAmendments(work).length === 0 ? plan.id : [],
  );
}

/** Whether a request's last commit had all of the task's, or copies of them. */
async function holdsAll(
  head: string,
  { work }: StartedTask,
  added: readonly string[],
  { hub, state }: Deps,
): Promise<boolean> {
  const landed = await commitsOf(hub, head, [...state.base.tips, state.base.commit]);
  for (const id of [...(work.replay?.commits ?? work.commits), ...added]) {
    const [commit] = await commitsOf(hub, id, [(await hub.resolve(`${id}^`)) ?? '']);
    if (commit === undefined || !landed.some((each) => isCopy(each, commit))) return false;
  }
  return work.replay === null || work.replay.conflicts.length === 0;
}
