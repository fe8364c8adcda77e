import type { Point } from '../core/format/records.js';
import { deliveredBranches } from '../core/state/branches.js';
import { isOpen, isStarted, newestCommit } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import type { Hub } from '../git/hub.js';
import { objectSizes } from '../git/objects.js';
import { orElse } from '../support/debug.js';
import { PilotError } from '../support/errors.js';
import type { Context, Machine } from './context.js';
import { mergedHere } from './restack/work-out.js';

// The hub and the person's repository each hold the delivered work, so either can be given back what it has lost.

type Deps = Pick<Context, 'repository' | 'hub' | 'config' | 'observer'>;

/** Brings back the branches that the person has deleted, unless their work is merged. */
export async function restoreBranches(state: RunState, deps: Deps): Promise<void> {
  const { repository, hub, observer } = deps;
  const present = await repository.branches();
  const missing = deliveredBranches(state).filter(({ branch }) => !present.has(branch));
  if (missing.length === 0) return;
  const merged = await mergedHere({ ...deps, state }).catch(orElse<string[]>([]));
  const isAllMerged = state.stack.every((id) => merged.includes(id));
  const restored: string[] = [];
  for (const { task, ...point } of missing) {
    const isMerged = task === null ? isAllMerged : merged.includes(task);
    if (isMerged || (await hub.resolve(`${point.commit}^{commit}`)) === null) continue;
    if ((await repository.placeBranch(hub, point, [])).isPlaced) restored.push(point.branch);
  }
  if (restored.length > 0)
    observer.tell(
      `Deleted but not merged, and so brought back: ${restored.join(', ')}. \`pilot drop ID\` takes a task out for good.`,
    );
}

/** The run's branches here whose work the base has, and that hold nothing of the person's. */
export async function mergedBranches(state: RunState, deps: Deps): Promise<Point[]> {
  const merged = [...state.merged, ...(await mergedHere({ ...deps, state }).catch(orElse<string[]>([])))];
  const isOver = merged.length > 0 && !state.tasks.some(isOpen) && state.stack.every((id) => merged.includes(id));
  const own = [
    ...state.tasks.flatMap(({ plan, work, tips }) =>
      work && merged.includes(plan.id) ? { branch: work.branch, tips } : [],
    ),
    ...(isOver ? [state.base] : []),
  ];
  const present = await deps.repository.branches();
  return own.flatMap(({ branch, tips }) =>
    tips
      .filter((tip) => tip === present.get(branch))
      .slice(0, 1)
      .map((commit) => ({ branch, commit })),
  );
}

/** Fills a hub that has been lost from the person's branches. Throws when the run needs more than those hold. */
export async function refillHub(state: RunState, hub: Hub, { repository, observer }: Machine): Promise<void> {
  const { base, tasks, merged } = state;
  const works = tasks.filter(isStarted).filter(({ plan, dropped }) => !dropped && !merged.includes(plan.id));
  const needed = [base.commit, ...works.map(({ work }) => newestCommit(work))].map((id) => ({ id }));
  const isWhole = async (): Promise<boolean> => {
    const held = await objectSizes(hub.git, needed);
    return needed.every(({ id }) => held.has(id));
  };
  if (await isWhole()) return;
  const present = await repository.branches();
  for (const branch of [...deliveredBranches(state).map((each) => each.branch), base.source].filter((each) =>
    present.has(each),
  ))
    await repository.sendCommits(hub, branch, `refs/pilot/refilled/${branch}`);
  if (await isWhole())
    return observer.tell(`The hub at ${hub.git.dir} had lost this run's work, and has it again from your branches.`);
  throw new PilotError(
    `The hub at ${hub.git.dir} no longer holds this run's work, and your branches hold only what was finished.`,
    'Set XDG_DATA_HOME as it was for the first run, or start over with -restart.',
  );
}
