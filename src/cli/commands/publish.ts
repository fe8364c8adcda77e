import { branchOf, stackOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import type { Repository } from '../../git/repository.js';
import { destinationOf } from '../../publish/destination.js';
import { isHalfRebuilt } from '../../publish/proposals.js';
import { publishedOf } from '../../publish/requests.js';
import { notePublished } from '../../store/published.js';
import type { FoundRun } from '../../store/runs.js';
import { swallow } from '../../support/debug.js';
import { findRun } from '../find-run.js';
import { connectRun } from '../forge/connection.js';
import { follow, hasStopped } from '../forge/following.js';
import { type PublishOptions, publishStack } from '../forge/publishing.js';
import { thisRepository } from '../locate.js';
import { describeEnd } from '../views/outcome.js';
import { say } from '../views/say.js';

export async function publish(plan: string | undefined, options: PublishOptions): Promise<number> {
  const repository = await thisRepository();
  return syncAndPublish(repository, await findRun(repository, plan), options);
}

/** A stack that is behind its own requests is brought up to date first, since pushing it would undo what happened there. */
export async function syncAndPublish(
  repository: Repository,
  found: FoundRun,
  options: PublishOptions,
): Promise<number> {
  const news = await newsOf(repository, found, options);
  let { state } = found;
  if (news.length > 0) {
    for (const line of news) say(line);
    if (options.dryRun) {
      say('`pilot publish` would sync first. Run `pilot sync` to see what it would then push.');
      return 0;
    }
    state = await follow(repository, found);
    say('');
    if (isHalfRebuilt(state) && hasStopped(state)) {
      say(await describeEnd(state, repository));
      return 2;
    }
  }
  const isAllMerged = state.merged.length > 0 && state.stack.length === 0 && !isHalfRebuilt(state);
  if (isAllMerged) say('Every finished task is merged.');
  else await publishStack(repository, found, options);
  return 0;
}

async function newsOf(
  repository: Repository,
  { run, state }: FoundRun,
  { pushOnly }: PublishOptions,
): Promise<string[]> {
  if (state.base.source === 'HEAD') return [];
  if (isHalfRebuilt(state) && state.pause === null && !hasStopped(state))
    return ['The last change to the stack was cut off, and is finished first.'];
  const { source } = await destinationOf(repository, state.base.source);
  const branches = [...stackOf(state).map(({ work }) => work.branch), branchOf(state, 'all')];
  const heads = await repository.remotes.headsOf(source, branches);
  // Whatever keeps the forge from answering is said when the stack is published.
  const published = pushOnly ? undefined : await askForge(repository, state).catch(swallow);
  const tips = new Set([...state.tasks.flatMap((task) => task.tips), ...state.spec.tips]);
  if ([...(published?.values() ?? [])].some(({ request }) => request)) notePublished(run);
  return branches.flatMap((branch) => {
    const { request, mergedHeads = [] } = published?.get(branch) ?? {};
    if (request?.state === 'merged') return `The request for ${branch} is merged.`;
    const head = heads.get(branch);
    return head === undefined || tips.has(head) || mergedHeads.includes(head)
      ? []
      : `${branch} has new commits on ${source.name}.`;
  });
}

async function askForge(repository: Repository, state: RunState): ReturnType<typeof publishedOf> {
  return publishedOf(state, (await connectRun(repository, state)).forge);
}
