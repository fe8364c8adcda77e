import type { Config } from '../../config/config.js';
import type { Restack } from '../../core/format/records.js';
import { droppedWith } from '../../core/policy/removals.js';
import { unstacked } from '../../core/state/fold-restack.js';
import { sourceBranch } from '../../core/state/queries.js';
import type { RunState, TaskState } from '../../core/state/state.js';
import type { Hub } from '../../git/hub.js';
import { isAncestor, type Landing } from '../../git/merge.js';
import { messageOf, PilotError } from '../../support/errors.js';
import type { Machine } from '../context.js';
import { adoptions, pushedTips } from './adoptions.js';
import { mergedInto } from './merged.js';

// Works out what `sync`, `redo`, `amend` and `drop` change. The loop then replays the tasks that this takes off the stack.

export interface RestackRequest extends Partial<Pick<Restack, 'dropped' | 'redone' | 'amended'>> {
  /** Also takes in what has been pushed to the stack's branches. */
  followBase?: boolean;
  /** The requests that the forge has merged, by branch. */
  landed?: ReadonlyMap<string, Landing>;
}

interface Deps extends Pick<Machine, 'repository' | 'observer'> {
  state: RunState;
  hub: Hub;
  config: Config;
}

/** Null when it would change nothing. */
export async function restackFor(request: RestackRequest, given: Deps): Promise<Restack | null> {
  const isUnstacked = request.followBase === true && (await hasPlanBelowLanded(given));
  const state = isUnstacked ? { ...given.state, base: unstacked(given.state.base) } : given.state;
  const deps = { ...given, state };
  const { redone = [], amended = [], landed = new Map() } = request;
  const dropped = droppedWith(
    request.dropped ?? [],
    redone.map(({ task }) => task),
    state,
  );
  for (const id of [...dropped, ...[...redone, ...amended].map(({ task }) => task)]) checkChangeable(id, state);
  const newest = request.followBase ? await currentBase(deps) : state.base.commit;
  const base = newest === state.base.commit ? null : newest;
  const pushed = request.followBase ? await pushedTips(landed, deps) : new Map();
  const adopted = await adoptions(pushed, newest, deps);
  const taken = base === null ? [] : await mergedInto(base, adopted, landed, deps);
  const merged = taken.filter((id) => !amended.some(({ task }) => task === id));
  const isEmpty = base === null && adopted.length + dropped.length + redone.length + amended.length === 0;
  const more = { ...(amended.length > 0 && { amended }), ...(isUnstacked && { isUnstacked }) };
  return isEmpty && !isUnstacked ? null : { base, merged, dropped, redone, adopted, ...more };
}

/** Whether the branch of the plan below is gone. pilot brings back any that is not merged, so that plan has landed. */
async function hasPlanBelowLanded({ state: { base }, repository }: Deps): Promise<boolean> {
  return base.stackedOn !== undefined && !(await repository.branches()).has(base.source);
}

/** The tasks that the person's own base branch has taken. It asks no remote, and changes nothing. */
export async function mergedHere(deps: Deps): Promise<string[]> {
  const { state, hub, config, repository } = deps;
  const source = sourceBranch(state, config.baseBranch);
  return mergedInto(
    await repository.sendCommits(hub, source, `refs/pilot/incoming/${state.name}/here`),
    [],
    new Map(),
    deps,
  );
}

export function taskNamed(id: string, { tasks }: RunState): TaskState {
  const task = tasks.find(({ plan }) => plan.id.toLowerCase() === id.toLowerCase());
  if (task !== undefined) return task;
  const ids = tasks.slice(0, 30).map(({ plan }) => plan.id);
  throw new PilotError(`The plan has no task ${id}.`, `Name one of: ${ids.join(', ')}.`);
}

function checkChangeable(id: string, state: RunState): void {
  const { joinedTo, parts } = taskNamed(id, state);
  if (joinedTo !== null && parts.length === 0)
    throw new PilotError(`Task ${id} was done as part of ${joinedTo}.`, `Name ${joinedTo}, which stands for both.`);
  if (state.merged.includes(id))
    throw new PilotError(
      `Task ${id} is merged into ${state.base.source} already.`,
      'Revert it there, or add a task that changes it.',
    );
}

/** The base branch here, or on its remote when that is simply ahead, as it is after a pull request is merged. */
async function currentBase({ state, hub, config, repository, observer }: Deps): Promise<string> {
  const source = sourceBranch(state, config.baseBranch);
  const upstream = state.base.stackedOn ? null : config.hub.upstream;
  if (source === 'HEAD')
    throw new PilotError(
      'This run began on no branch, so there is none to follow.',
      'Set base_branch, and accept it with `pilot run -approve`.',
    );
  const incoming = `refs/pilot/incoming/${state.name}`;
  let commit = await repository.sendCommits(hub, source, `${incoming}/here`, upstream);
  const remote = upstream === null && !state.base.stackedOn ? await repository.remotes.followedBy(source) : null;
  if (remote !== null) {
    observer.doing(`fetching ${source} from ${remote.name}`);
    const there = await repository.sendCommits(hub, source, `${incoming}/there`, remote.url).catch((error) => {
      observer.warn(
        `Only your own ${source} is followed, since ${remote.name} could not be read. ${messageOf(error).split('\n')[0]}`,
      );
      return commit;
    });
    if (await isAncestor(hub, commit, there)) commit = there;
    else if (!(await isAncestor(hub, there, commit)))
      observer.warn(`${source} and ${remote.name}/${source} have diverged. Yours is followed.`);
  }
  await repository.fillHub(hub, commit);
  await hub.setRef(`refs/pilot/bases/${state.name}/${commit.slice(0, 8)}`, commit);
  return commit;
}
