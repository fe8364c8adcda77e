import { openCarried, stackOf, tipOf } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { inConvention } from '../git/convention.js';
import type { Hub } from '../git/hub.js';
import type { Report } from '../report/model.js';
import { PilotError } from '../support/errors.js';
import { counted, oneLine } from '../support/text.js';
import { bodyOf, withBody } from './body.js';
import type { Forge, PullRequest } from './forge.js';

/** One branch and its pull request, as they should be. */
interface Proposal {
  branch: string;
  commit: string;
  base: string;
  title: string;
  body: string;
  /** What the remote's branch may hold for pilot to replace it. */
  ours: string[];
}

export interface Move extends Proposal {
  /** The remote's commit. */
  seen: string | undefined;
  existing: PullRequest | undefined;
  needsPush: boolean;
  request: 'open' | 'update' | 'keep' | 'closed';
}

export async function proposalsFor(state: RunState, report: Report, hub: Hub, isSingle: boolean): Promise<Proposal[]> {
  checkPublishable(state);
  const { source, commit: base } = state.base;
  const subjectOf = async (commit: string): Promise<string> =>
    oneLine(await hub.git.text(['log', '-1', '--format=%s', commit]), 250);
  const archive = state.spec.archive?.branch;
  const parts = [
    ...stackOf(state).map(({ plan, work, tips }) => ({
      id: plan.id,
      branch: work.branch,
      commit: tipOf(work),
      first: work.commits[0] ?? tipOf(work),
      ours: tips,
    })),
    ...(archive ? [{ id: '', ...archive, first: archive.commit, ours: state.spec.tips }] : []),
  ];
  if (isSingle) {
    // A name that stays while the stack grows, so that its pull request does too.
    const ours = [...state.tasks.flatMap(({ tips }) => tips), ...state.spec.tips];
    const title = oneLine(await inConvention(hub, base, report.title), 250);
    return [
      {
        branch: `${state.name}-all`,
        commit: parts.at(-1)?.commit ?? base,
        base: source,
        title,
        body: bodyOf(report, state.stack),
        ours,
      },
    ];
  }
  return Promise.all(
    parts.map(async ({ id, first, ...part }, index) => ({
      ...part,
      base: parts[index - 1]?.branch ?? source,
      title: await subjectOf(first),
      body: bodyOf(report, [id]),
    })),
  );
}

/** Compares the proposals with the remote. It throws rather than plan anything that would lose someone's work. */
export async function movesFor(proposals: readonly Proposal[], forge: Forge): Promise<Move[]> {
  const heads = await forge.heads(proposals.flatMap(({ branch, base }) => [branch, base]));
  const bottom = proposals[0]?.base ?? '';
  if (!heads.has(bottom))
    throw new PilotError(
      `${forge.remote} has no branch ${bottom} to merge into.`,
      `Push it first: git push ${forge.remote} ${bottom}`,
    );
  const moves: Move[] = [];
  for (const proposal of proposals) {
    const { branch, commit, base, ours } = proposal;
    const [seen, existing] = [heads.get(branch), await forge.pullRequestFor(branch)];
    if (existing?.state === 'MERGED') {
      throw new PilotError(
        `The pull request for ${branch} is merged.`,
        'Run `pilot sync` to move the rest onto the new base, then publish again.',
      );
    }
    if (seen !== undefined && seen !== commit && !ours.includes(seen)) {
      throw new PilotError(
        `${branch} on ${forge.remote} has commits that pilot did not put there. Nothing was pushed.`,
        `To keep them, run \`git fetch ${forge.remote} +${branch}:${branch}\` and \`pilot sync\`, then publish again.`,
      );
    }
    const body = existing ? withBody(existing.body, proposal.body) : proposal.body;
    const isCurrent = existing?.baseRefName === base && existing.body === body;
    const request =
      existing === undefined ? 'open' : existing.state !== 'OPEN' ? 'closed' : isCurrent ? 'keep' : 'update';
    moves.push({ ...proposal, body, seen, existing, needsPush: seen !== commit, request });
  }
  return moves;
}

function checkPublishable(state: RunState): void {
  const carried = openCarried(state);
  if (carried.length > 0) {
    throw new PilotError(
      `The run went past ${counted(carried.length, 'point')} that still need${carried.length === 1 ? 's' : ''} you.`,
      '`pilot status` lists them, each with its command.',
    );
  }
  if (state.queue.length > 0 || stackOf(state).some(({ work }) => work.milestone !== 'delivered')) {
    throw new PilotError('The stack is half rebuilt.', 'Finish that with `pilot run`, then publish.');
  }
  if (state.stack.length === 0) throw new PilotError('No finished task is left to publish.', 'See `pilot status`.');
  if (state.base.source === 'HEAD')
    throw new PilotError('This run began on no branch, so there is none to merge into.', 'Push its branches yourself.');
}
