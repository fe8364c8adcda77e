import type { RunState } from '../core/state/state.js';
import { type Commit, commitsOf, describeCommit } from '../git/history.js';
import type { Hub } from '../git/hub.js';
import type { Repository } from '../git/repository.js';
import { PilotError } from '../support/errors.js';
import { counted, oneLine, shellWord } from '../support/text.js';
import { withBody } from './body.js';
import type { Destination } from './destination.js';
import type { ChangeRequest } from './forges/forge.js';
import type { Proposal } from './proposals.js';
import type { Push } from './push.js';
import type { Published } from './requests.js';

export interface Move extends Proposal, Push {
  existing: ChangeRequest | undefined;
  needsPush: boolean;
  request: 'open' | 'update' | 'keep' | 'closed' | 'none';
  /** People's commits that this push makes public. */
  notOwn: Commit[];
}

interface Deps {
  state: RunState;
  repository: Repository;
  hub: Hub;
  destination: Destination;
  /** Null when no forge is asked. */
  published: ReadonlyMap<string, Published> | null;
  /** The repository's own text for a new request. */
  template: string;
}

const COMMITS_NAMED = 5;

/** Compares the proposals with the remote. It throws rather than plan anything that would lose or leak someone's work. */
export async function movesFor(proposals: readonly Proposal[], deps: Deps): Promise<Move[]> {
  const { state, repository, hub, destination, published, template } = deps;
  const { name } = destination.source;
  const remoteBase = await checkBase(deps);
  const heads = await repository.remotes.headsOf(
    destination.source,
    proposals.map(({ branch }) => branch),
  );
  const below = [remoteBase, ...heads.values()];
  const moves: Move[] = [];
  for (const proposal of proposals) {
    const { branch, commit, base, ours } = proposal;
    const seen = heads.get(branch);
    const { request: found, mergedHeads = [] } = published?.get(branch) ?? {};
    checkNotAbsorbed(found, proposals, state);
    if (seen !== undefined && ![commit, ...ours, ...mergedHeads].includes(seen)) {
      const fetched = await repository.remotes.fetchToHub(hub, destination.source, `refs/heads/${branch}`, seen);
      const strange = await commitsOf(hub, fetched, [remoteBase, ...ours]);
      if (strange.length > 0)
        throw new PilotError(
          `${branch} on ${name} has commits that are no part of this stack. Nothing was pushed.\n${listed(strange)}`,
          `If they were just pushed, publish again. Otherwise delete or rename that branch: git push ${shellWord(name)} --delete ${shellWord(branch)}`,
        );
    }
    const existing = isSuperseded(found, deps) ? undefined : found;
    const body = withBody(existing?.body ?? template, proposal.body);
    const isCurrent = existing?.base === base && existing.body === body;
    const wanted =
      existing === undefined ? 'open' : existing.state !== 'open' ? 'closed' : isCurrent ? 'keep' : 'update';
    const notOwn = await withoutTrailer(await commitsOf(hub, commit, below), hub);
    below.push(commit);
    moves.push({
      ...proposal,
      body,
      seen,
      existing,
      needsPush: seen !== commit,
      request: published ? wanted : 'none',
      notOwn,
    });
  }
  return moves;
}

/** Gives the base branch's commit on the remote. A push takes along all of the history that the remote lacks. */
async function checkBase({ state, repository, hub, destination: { target } }: Deps): Promise<string> {
  const { source, commit } = state.base;
  const push = `git push ${shellWord(target.name)} ${shellWord(source)}`;
  const head = (await repository.remotes.headsOf(target, [source])).get(source);
  if (head === undefined)
    throw new PilotError(`${target.name} has no branch ${source} to merge into.`, `Push it first: ${push}`);
  const there = await repository.remotes.fetchToHub(hub, target, `refs/heads/${source}`, head);
  const unpushed = await commitsOf(hub, commit, [there]);
  if (unpushed.length === 0) return there;
  throw new PilotError(
    `The stack stands on ${counted(unpushed.length, 'commit')} that ${target.name}/${source} lacks. Nothing was pushed.\n${listed(unpushed)}`,
    `To publish those too: ${push}\nTo keep them back, move them off ${source}, and run \`pilot sync\`.`,
  );
}

function checkNotAbsorbed(
  request: ChangeRequest | undefined,
  proposals: readonly Proposal[],
  { base }: RunState,
): void {
  if (request?.state !== 'merged' || !proposals.some(({ branch }) => branch === request.base)) return;
  throw new PilotError(
    `${request.url} was merged into ${request.base}, which now holds both tasks. Pushing would undo that.`,
    `Merge the request for ${request.base} into ${base.source}, then publish again.`,
  );
}

/**
 * A request that was merged before the task's last change leaves that for a new one. So does one that the forge closed when the
 * merged branch below it was deleted.
 */
function isSuperseded(request: ChangeRequest | undefined, { state: { tasks, merged }, published }: Deps): boolean {
  if (request?.state !== 'closed') return request?.state === 'merged';
  const isBaseMerged = tasks.some(({ plan, work }) => merged.includes(plan.id) && work?.branch === request.base);
  return isBaseMerged || (published?.get(request.base)?.mergedHeads.length ?? 0) > 0;
}

/** pilot's own commits name their task. */
async function withoutTrailer(commits: readonly Commit[], hub: Hub): Promise<Commit[]> {
  if (commits.length === 0) return [];
  const own = await hub.git.text(['log', '--no-walk', '--format=%H', '--grep=^Pilot-', ...commits.map(({ id }) => id)]);
  return commits.filter(({ id }) => !own.includes(id));
}

function listed(commits: readonly Commit[]): string {
  const lines = commits.slice(-COMMITS_NAMED).map((commit) => `  ${oneLine(describeCommit(commit), 200)}`);
  return [...lines, ...(commits.length > COMMITS_NAMED ? [`  and ${commits.length - COMMITS_NAMED} more`] : [])].join(
    '\n',
  );
}
