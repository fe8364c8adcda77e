import { join } from 'node:path';
import { labelsOf, stackOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { currentVersion, isVerified, standingReport } from '../../core/state/versions.js';
import type { Repository } from '../../git/repository.js';
import { checklistOf, unanswered } from '../../report/checklist.js';
import { approvedConfig } from '../../run/open/inputs.js';
import { readVerification } from '../../store/page-answers.js';
import { counted, oneLine } from '../../support/text.js';
import { describeHalts, describeRefusals, runCommand } from './stops.js';
import { table } from './table.js';

const ITEMS_SHOWN = 10;

/** The last words of a run: its branches, its report, and what the person is to do next. */
export async function describeEnd(state: RunState, repository: Repository): Promise<string> {
  const { root } = repository;
  const present = await repository.branches();
  const stack = stackOf(state).filter(({ work }) => work.milestone === 'delivered');
  const stops = describeHalts(state, root);
  if (stack.length + stops.length + state.merged.length === 0)
    return 'Every task in the plan is ticked, so there is nothing to do.';
  const rows = stack.map(({ plan, work }) => [
    work.branch,
    present.has(work.branch) ? `on ${work.start.branch}` : 'merged and deleted',
    [oneLine(plan.title, 70), ...labelsOf(work).map((label) => `(${label})`)].join(' '),
  ]);
  const scripted = state.script === null ? '' : ' with the scripted model';
  const branches = stack.length === 0 ? [] : [`Finished ${counted(stack.length, 'task')}${scripted}:\n${table(rows)}`];
  const rehearsal =
    state.script === null || stops.length > 0
      ? []
      : [`This was a rehearsal. For the real model: ${runCommand(state, root)} -restart`];
  const report = state.reports.at(-1);
  const path = report === undefined ? [] : [`Report: ${join(root, report.path)}`];
  const ending = stops.length > 0 ? [...path, ...stops] : [await describeCheck(state, root), ...path];
  return [...branches, ...rehearsal, ...describeRefusals(state), ...ending].join('\n\n');
}

async function describeCheck(state: RunState, root: string): Promise<string> {
  if (standingReport(state) === undefined) return `Go on with:\n  ${runCommand(state, root)}`;
  if (isVerified(state)) {
    const { branch, problems = [] } = state.spec.archive ?? {};
    const refusal =
      problems.length === 0
        ? []
        : [
            'OpenSpec did not archive the change. The work is whole; archive it by hand.',
            ...problems.map((each) => `  ${oneLine(each)}`),
          ];
    return [
      'The plan is verified: you found nothing wrong.',
      ...(branch ? [`${branch.branch} also archives the change.`] : refusal),
    ].join('\n');
  }
  const [config, version] = [approvedConfig(state), currentVersion(state)];
  const open = unanswered(checklistOf(state, config, version), await readVerification(root, config, state, version));
  const rows = open
    .slice(0, ITEMS_SHOWN)
    .map(({ number, tasks, title }) => [`${number}.`, tasks.join(', '), oneLine(title, 100)]);
  const more = open.length > ITEMS_SHOWN ? `\n  and ${open.length - ITEMS_SHOWN} more` : '';
  const list = open.length === 0 ? '' : `${counted(open.length, 'item')} left to check:\n${table(rows)}${more}\n`;
  return `${list}Give your verdict in \`pilot report\`, then run again to close the plan or have it mended.`;
}
