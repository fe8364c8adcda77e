import { posix } from 'node:path';
import { branchOf, isOpen, openCarried, stackOf, tipOf } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { inConvention } from '../git/convention.js';
import type { Hub } from '../git/hub.js';
import { closedIssueOf } from '../plan/draft.js';
import type { Report } from '../report/model.js';
import { PilotError } from '../support/errors.js';
import { counted, oneLine } from '../support/text.js';
import { bodyOf, DRAFT_MARK, runMarkOf } from './body.js';

/** One branch and its pull request, as they should be. */
export interface Proposal {
  branch: string;
  commit: string;
  base: string;
  title: string;
  body: string;
  /** What the remote's branch may hold for pilot to replace it. */
  ours: string[];
}

export interface Shape {
  isSingle: boolean;
  /** A fork's branches cannot be the base of a request, so each then goes into the base branch. */
  isFork: boolean;
  isDraft(branch: string): boolean;
}

const LONGEST_TITLE = 240;

export async function proposalsFor(state: RunState, report: Report, hub: Hub, shape: Shape): Promise<Proposal[]> {
  checkPublishable(state);
  const { source, commit: base } = state.base;
  const subjectOf = async (commit: string): Promise<string> =>
    oneLine(await hub.git.text(['log', '-1', '--format=%s', commit]), LONGEST_TITLE);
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
  const issue = closedIssueOf(state.inputs.planText);
  const opening = (branch: string, isLast: boolean): string[] => [
    [runMarkOf(state), ...(shape.isDraft(branch) ? [DRAFT_MARK] : [])].join('\n'),
    ...(issue === null ? [] : [`${isLast && !state.tasks.some(isOpen) ? 'Closes' : 'Part of'} ${issue}`]),
  ];
  if (shape.isSingle) {
    // A name that stays while the stack grows, so that its pull request does too.
    const branch = branchOf(state, 'all');
    const ours = [...state.tasks.flatMap(({ tips }) => tips), ...state.spec.tips];
    const more = parts.length > 1 ? `, and ${counted(parts.length - 1, 'more change')}` : '';
    const title = hasOwnTitle(state)
      ? await inConvention(hub, base, report.title)
      : (await subjectOf(parts[0]?.first ?? base)) + more;
    const body = bodyOf(report, state.stack, opening(branch, true));
    return [
      { branch, commit: parts.at(-1)?.commit ?? base, base: source, title: oneLine(title, LONGEST_TITLE), body, ours },
    ];
  }
  return Promise.all(
    parts.map(async ({ id, first, ...part }, index) => {
      const below = parts[index - 1]?.branch;
      const order =
        shape.isFork && below ? [`This also holds the commits of \`${below}\`. Merge that request first.`] : [];
      return {
        ...part,
        base: shape.isFork ? source : (below ?? source),
        title: await subjectOf(first),
        body: bodyOf(report, [id], [...opening(part.branch, index === parts.length - 1), ...order]),
      };
    }),
  );
}

/** A plan without a heading goes by its file's name. */
function hasOwnTitle({ inputs: { title }, planPath, name }: RunState): boolean {
  return !['', name, posix.parse(planPath).name, 'tasks', 'plan'].includes(title.toLowerCase());
}

export function isHalfRebuilt(state: RunState): boolean {
  return state.queue.length > 0 || stackOf(state).some(({ work }) => work.milestone !== 'delivered');
}

function checkPublishable(state: RunState): void {
  const carried = openCarried(state);
  if (carried.length > 0) {
    throw new PilotError(
      `The run went past ${counted(carried.length, 'point')} that still need${carried.length === 1 ? 's' : ''} you.`,
      '`pilot status` lists them, each with its command.',
    );
  }
  if (isHalfRebuilt(state))
    throw new PilotError(
      'Some tasks are still to be amended or replayed.',
      'Finish that with `pilot run`, then publish.',
    );
  if (state.stack.length === 0) throw new PilotError('No finished task is left to publish.', 'See `pilot status`.');
  if (state.base.source === 'HEAD')
    throw new PilotError('This run began on no branch, so there is none to merge into.', 'Push its branches yourself.');
}
