import type { Config } from '../../config/config.js';
import type { Restack } from '../../core/format/records.js';
import { droppedWith } from '../../core/policy/removals.js';
import { isStarted, type StartedTask, stackOf, tipOf } from '../../core/state/queries.js';
import type { RunState, TaskState } from '../../core/state/state.js';
import { type Hub, PILOT_IDENTITY } from '../../git/hub.js';
import { hasTaken, isAncestor } from '../../git/merge.js';
import { orElse } from '../../support/debug.js';
import { messageOf, PilotError } from '../../support/errors.js';
import type { Machine } from '../context.js';

// Works out what `sync`, `redo` and `drop` change. The loop then replays the tasks that this takes off the stack.

export type RestackRequest = Partial<Pick<Restack, 'dropped' | 'redone'>> & { followBase?: boolean };

interface Deps extends Pick<Machine, 'repository' | 'observer'> {
  state: RunState;
  hub: Hub;
  config: Config;
}

/** Null when it would change nothing. */
export async function restackFor(request: RestackRequest, deps: Deps): Promise<Restack | null> {
  const { state } = deps;
  const { redone = [] } = request;
  const dropped = droppedWith(
    request.dropped ?? [],
    redone.map(({ task }) => task),
    state,
  );
  for (const id of [...dropped, ...redone.map(({ task }) => task)]) checkChangeable(id, state);
  const newest = request.followBase ? await currentBase(deps) : state.base.commit;
  const base = newest === state.base.commit ? null : newest;
  const adopted = await adoptions(deps);
  const merged = base === null ? [] : await mergedInto(base, adopted, deps);
  const isEmpty = base === null && adopted.length + dropped.length + redone.length === 0;
  return isEmpty ? null : { base, merged, dropped, redone, adopted };
}

/** The tasks that the person's own base branch has taken. It asks no remote, and changes nothing. */
export async function mergedHere(deps: Deps): Promise<string[]> {
  const { state, hub, config, repository } = deps;
  const source = config.baseBranch ?? state.base.source;
  return mergedInto(await repository.sendCommits(hub, source, `refs/pilot/incoming/${state.name}/here`), [], deps);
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
  const source = config.baseBranch ?? state.base.source;
  if (source === 'HEAD')
    throw new PilotError(
      'This run began on no branch, so there is none to follow.',
      'Set base_branch, and accept it with `pilot run -approve`.',
    );
  const incoming = `refs/pilot/incoming/${state.name}`;
  let commit = await repository.sendCommits(hub, source, `${incoming}/here`, config.hub.upstream);
  const remote = config.hub.upstream === null ? await repository.remoteOf(source) : null;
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

/** What the person has put on delivered branches. An amended or rebased branch counts as one commit of its difference. */
async function adoptions({ state, hub, repository }: Deps): Promise<Restack['adopted']> {
  const branches = await repository.branches();
  const adopted: Restack['adopted'] = [];
  for (const { plan, work, tips } of standing(state)) {
    const [ours, theirs] = [tips.at(-1), branches.get(work.branch)];
    if (ours === undefined || theirs === undefined || tips.includes(theirs) || theirs === tipOf(work)) continue;
    const tip = await repository.sendToHub(hub, work.branch, `refs/pilot/persons/${work.branch}/${theirs}`);
    const added = (await hub.git.text(['rev-list', '--first-parent', '--reverse', tip, `^${ours}`]))
      .split('\n')
      .filter(Boolean);
    const isOnTop = added[0] !== undefined && (await hub.resolve(`${added[0]}^`)) === ours;
    const identity = await repository.identity().catch(orElse(PILOT_IDENTITY));
    const commits = isOnTop
      ? added
      : [await hub.commit(`${tip}^{tree}`, ours, `Rework ${work.branch} by hand`, identity)];
    await hub.setRef(`refs/pilot/persons/${work.branch}/adopted-${theirs}`, commits.at(-1) ?? tip);
    adopted.push({ task: plan.id, commits, tip });
  }
  return adopted;
}

/** A task may have been merged alone, or in one squash with all below it. */
async function mergedInto(base: string, adopted: Restack['adopted'], { state, hub }: Deps): Promise<string[]> {
  const { commit: since, planPath } = state.base;
  const messages = await hub.git.text(['log', '--format=%B', base, `^${since}`]);
  const merged = new Set<string>();
  for (const { plan, work, earlier, tips } of standing(state).reverse()) {
    if (merged.has(plan.id) || tips.length === 0) continue;
    const own = adopted.find(({ task }) => task === plan.id);
    const tip = own?.tip ?? tips.at(-1) ?? tipOf(work);
    const place = state.stack.indexOf(plan.id);
    // Whoever merged it may have had to edit it, but the trailer stays.
    const isNamed =
      own === undefined &&
      earlier.length === 0 &&
      messages.split(/\s*\n\s*/).includes(`Pilot-Task: ${state.name} ${plan.id}`);
    if (place > 0 && (await hasTaken(hub, base, since, [since, tip], planPath))) {
      for (const id of state.stack.slice(0, place + 1)) merged.add(id);
    } else if (
      isNamed ||
      (await hasTaken(hub, base, since, [work.start.commit, work.replay ? tip : (own?.tip ?? tipOf(work))], planPath))
    ) {
      merged.add(plan.id);
    }
  }
  return [...state.stack, ...state.queue].filter((id) => merged.has(id));
}

/** The tasks on the stack, and those on their way back to it. */
function standing(state: RunState): StartedTask[] {
  return [...stackOf(state), ...state.tasks.filter(isStarted).filter(({ plan }) => state.queue.includes(plan.id))];
}
