import { branchOf, finishedTasks, standingTasks } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import type { Hub } from '../git/hub.js';
import type { Landing } from '../git/merge.js';
import type { Repository } from '../git/repository.js';
import { swallow } from '../support/debug.js';
import { runMarkOf } from './body.js';
import type { Destination } from './destination.js';
import type { ChangeRequest, Forge } from './forges/forge.js';

/** What the forge has from one of the run's branches. */
export interface Published {
  /** An open one if there is one, and otherwise this run's latest. */
  request: ChangeRequest | undefined;
  /** The last commits of merged requests, of any run. A branch that stands at one holds nothing that could be lost. */
  mergedHeads: string[];
}

/** By branch. A run's names come back with the next plan of that name, so a request that is closed must bear this run's mark. */
export async function publishedOf(state: RunState, forge: Forge): Promise<Map<string, Published>> {
  const delivered = state.tasks.filter(({ plan, tips }) => tips.length > 0 && !state.merged.includes(plan.id));
  const suffixes = [...delivered.map(({ plan }) => plan.id), 'all', ...(state.spec.tips.length > 0 ? ['archive'] : [])];
  const tips = new Set(state.tasks.flatMap((task) => task.tips));
  const published = new Map<string, Published>();
  for (const branch of suffixes.map((suffix) => branchOf(state, suffix))) {
    const all = await forge.requestsFrom(branch);
    const own = all.filter(({ body, head }) => body.includes(runMarkOf(state)) || tips.has(head));
    const mergedHeads = all.filter((each) => each.state === 'merged').map(({ head }) => head);
    published.set(branch, { request: all.find((each) => each.state === 'open') ?? own[0], mergedHeads });
  }
  return published;
}

interface Deps {
  repository: Repository;
  hub: Hub;
  forge: Forge;
  destination: Destination;
}

/** The stack's requests that are merged. Their last commits come into the hub, since their branches may be gone. */
export async function landingsOf(
  state: RunState,
  published: ReadonlyMap<string, Published>,
  deps: Deps,
): Promise<Map<string, Landing>> {
  const { repository, hub, forge, destination } = deps;
  const landed = new Map<string, Landing>();
  for (const { work } of standingTasks(state)) {
    const { request } = published.get(work.branch) ?? {};
    const whole = published.get(branchOf(state, 'all'))?.request;
    const merged = [request, whole].find((each) => each?.state === 'merged');
    if (merged === undefined) continue;
    const head = await repository.remotes
      .fetchToHub(hub, destination.target, forge.headRef(merged), merged.head)
      .catch(swallow);
    if (head !== undefined) landed.set(work.branch, { head, into: merged.base, isOwn: merged === request });
  }
  return landed;
}

/** Points the open requests that stood on a merged task at the base, before that task's branch is deleted under them. */
export async function retarget(
  state: RunState,
  published: ReadonlyMap<string, Published>,
  forge: Forge,
): Promise<ChangeRequest[]> {
  const gone = finishedTasks(state).flatMap(({ plan, work }) => (state.merged.includes(plan.id) ? work.branch : []));
  const stranded = [...published.values()].flatMap(({ request }) =>
    request?.state === 'open' && gone.includes(request.base) ? request : [],
  );
  for (const request of stranded) await forge.update(request, { base: state.base.source, body: request.body });
  return stranded;
}
