import { phaseOf } from '../../core/policy/phase.js';
import { branchOf, isOpen, stackOf, tipOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { describeCommit } from '../../git/history.js';
import type { Hub } from '../../git/hub.js';
import { holdsLfs } from '../../git/linked/lfs.js';
import type { Repository } from '../../git/repository.js';
import { DRAFT_MARK } from '../../publish/body.js';
import { type Destination, destinationOf } from '../../publish/destination.js';
import type { Forge } from '../../publish/forges/forge.js';
import { type Move, movesFor } from '../../publish/moves.js';
import { proposalsFor } from '../../publish/proposals.js';
import { push } from '../../publish/push.js';
import { type Published, publishedOf } from '../../publish/requests.js';
import { reportOf } from '../../report/model.js';
import { holdingRun } from '../../run/holding.js';
import { approvedConfig } from '../../run/open/inputs.js';
import { restoreBranches } from '../../run/restore.js';
import { viewOf } from '../../run/view.js';
import { notePublished } from '../../store/published.js';
import type { FoundRun } from '../../store/runs.js';
import { PilotError } from '../../support/errors.js';
import { oneLine } from '../../support/text.js';
import { agrees } from '../ask.js';
import { findRun } from '../find-run.js';
import { withProgress } from '../views/progress.js';
import { say } from '../views/say.js';
import { table } from '../views/table.js';
import { type Connection, connectRun, hubOf } from './connection.js';

export interface PublishOptions {
  single?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  pushOnly?: boolean;
  /** New requests are drafts while the plan is unfinished. */
  drafts?: boolean;
  /** Opens no request, and pushes only for those that there are. */
  onlyUpdates?: boolean;
}

/** Pushes the stack as it stands, and brings its requests up to date. */
export function publishStack(repository: Repository, found: FoundRun, options: PublishOptions): Promise<void> {
  const { run } = found;
  return holdingRun(run, async () => {
    const { state } = await findRun(repository, `${repository.root}/${found.state.planPath}`);
    const hub = await hubOf(state);
    await withProgress((observer) =>
      restoreBranches(state, { repository, hub, observer, config: approvedConfig(state) }),
    );
    const destination = await destinationOf(repository, state.base.source);
    const { forge, published } = await askForge(repository, state, options);
    const isUnfinished = state.tasks.some(isOpen);
    const isDraft = (branch: string): boolean => {
      const { request } = published?.get(branch) ?? {};
      return isUnfinished && (request ? request.isDraft && request.body.includes(DRAFT_MARK) : options.drafts === true);
    };
    const isSingle = options.single ?? published?.get(branchOf(state, 'all'))?.request?.state === 'open';
    const report = reportOf(viewOf({ run, state }, phaseOf(state, false, Date.now())), new Map(), Date.now());
    const proposals = await proposalsFor(state, report, hub, { isSingle, isFork: destination.isFork, isDraft });
    await checkUnmoved(state, repository);
    const template = forge ? await templateOf(state, hub, forge) : '';
    const all = await movesFor(proposals, { state, repository, hub, destination, published, template });
    const moves = options.onlyUpdates ? all.slice(0, all.findLastIndex(({ existing }) => existing) + 1) : all;
    preview(moves, destination, forge);
    for (const line of leftBehind(state, published)) say(line);

    const isWork = ({ needsPush, request }: Move): boolean => needsPush || request === 'open' || request === 'update';
    if (!moves.some(isWork)) say('All of it is up to date.');
    else if (options.dryRun || !(options.yes || (await agrees('Go ahead?', true)))) say('Nothing was published.');
    else {
      if (forge) notePublished(run);
      const pushAll = (): Promise<void> =>
        push(
          moves.filter(({ needsPush }) => needsPush),
          destination.source,
          { root: repository.root, env: process.env, holdsLfs: holdsLfs(hub) },
        );
      await (forge ? carryOut(moves, forge, pushAll) : pushAll().then(() => say('Pushed.')));
    }
  });
}

type Asked = { forge: Connection['forge']; published: Map<string, Published> } | { forge: null; published: null };

/** A dry run shows the pushes even when the forge cannot be asked. */
async function askForge(repository: Repository, state: RunState, { pushOnly, dryRun }: PublishOptions): Promise<Asked> {
  try {
    if (pushOnly) return { forge: null, published: null };
    const { forge } = await connectRun(repository, state);
    return { forge, published: await publishedOf(state, forge) };
  } catch (error) {
    if (!dryRun || !(error instanceof PilotError)) throw error;
    say(`Only the pushes are shown. ${error.message} ${error.cure}`);
    return { forge: null, published: null };
  }
}

/** Requests that exist get their new base first: one whose old base came to hold its branch would close as merged. */
async function carryOut(moves: readonly Move[], forge: Forge, pushAll: () => Promise<void>): Promise<void> {
  const isThere = (base: string): boolean => !moves.some(({ branch, seen }) => branch === base && seen === undefined);
  for (const { existing, base, request } of moves)
    if (request === 'update' && existing && existing.base !== base && isThere(base)) {
      await forge.update(existing, { base, body: existing.body });
      existing.base = base;
    }
  await pushAll();
  if (moves.some(({ needsPush }) => needsPush)) say('Pushed.');
  for (const { existing, branch, base, title, body, request } of moves) {
    const isDraft = body.includes(DRAFT_MARK);
    if (existing && request === 'update') {
      // First, since the mark is all that tells of it after a kill.
      if (existing.isDraft && existing.body.includes(DRAFT_MARK) && !isDraft) await forge.markReady(existing);
      await forge.update(existing, { base, body });
    }
    const { url } = existing ?? (await forge.open({ branch, base, title, body, isDraft }));
    say(`${branch}  ${oneLine(url)}`);
  }
}

async function checkUnmoved(state: RunState, repository: Repository): Promise<void> {
  const branches = await repository.branches();
  const moved = stackOf(state).find(({ work }) => (branches.get(work.branch) ?? tipOf(work)) !== tipOf(work));
  if (moved === undefined) return;
  throw new PilotError(
    `${moved.work.branch} is not as pilot left it.`,
    'Run `pilot sync`, which adopts and gates your commits, then publish.',
  );
}

async function templateOf({ base }: RunState, hub: Hub, { templates }: Forge): Promise<string> {
  const paths = (await hub.list(base.commit)).map(({ path }) => path);
  const [path] = templates.flatMap((wanted) => paths.filter((each) => each.toLowerCase() === wanted));
  const text = new TextDecoder().decode((path && (await hub.read(base.commit, path))) || undefined);
  // Gitea's front matter is for its own form.
  return text
    .replaceAll('\r\n', '\n')
    .replace(/^---\n.*?\n---\n/s, '')
    .trim()
    .slice(0, 10_000);
}

function preview(moves: readonly Move[], { source, isFork }: Destination, forge: Asked['forge']): void {
  const rows = moves.map(({ branch, base, title, body, seen, needsPush, request, existing }) => {
    const name = `${forge?.sign}${existing?.number}`;
    const requests = {
      open: `open a ${body.includes(DRAFT_MARK) ? 'draft' : 'pull request'} into ${base}`,
      update: `update ${name}, into ${base}`,
      keep: `${name} stays open`,
      closed: `${name} was closed, and stays so`,
      none: '',
    };
    return [
      branch,
      needsPush ? (seen === undefined ? 'push' : 'push again') : 'no push',
      requests[request],
      oneLine(title, 70),
    ];
  });
  const where = forge ? ` (${forge.source.path})${isFork ? `, with the requests in ${forge.target.path}` : ''}` : '';
  say(`To ${source.name}${where}:\n${table(rows)}\n`);
  for (const { branch, notOwn } of moves)
    for (const commit of notOwn)
      say(`${branch} brings a commit that pilot did not write: ${oneLine(describeCommit(commit), 200)}`);
}

/** Closing a request is for the person, since others may have work in it. */
function leftBehind(state: RunState, published: Asked['published']): string[] {
  return state.tasks.flatMap(({ plan, dropped }) => {
    const { request } = published?.get(branchOf(state, plan.id)) ?? {};
    return dropped && request?.state === 'open'
      ? `Task ${plan.id} is dropped, and its request is still open. Close it: ${oneLine(request.url)}`
      : [];
  });
}
