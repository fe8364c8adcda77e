import { join } from 'node:path';
import { labelsOf, openStops, stackOf } from '../../state/queries.js';
import type { RunState } from '../../state/state.js';
import { counted, oneLine, shellWord } from '../../support/text.js';
import { fromHere } from '../locate.js';
import { describeStop } from './stops.js';
import { table } from './table.js';

/** The last words of a run: its branches, then its stops or its report. */
export function describeEnd(state: RunState, root: string): string {
  const stack = stackOf(state);
  const stops = describeHalts(state, root);
  if (stack.length === 0 && stops.length === 0) return 'Every task in the plan is ticked, so there is nothing to do.';
  const rows = stack.map(({ plan, work }) => [
    work.branch,
    `on ${work.start.branch}`,
    [oneLine(plan.title, 70), ...labelsOf(work).map((label) => `(${label})`)].join(' '),
  ]);
  const scripted = state.script === null ? '' : ' with the scripted model';
  const branches = stack.length === 0 ? [] : [`Finished ${counted(stack.length, 'task')}${scripted}:\n${table(rows)}`];
  const report = state.reports.at(-1);
  const ending = stops.length > 0 || report === undefined ? stops : [`Report: ${join(root, report.path)}`];
  return [...branches, ...describeRefusals(state), ...ending].join('\n\n');
}

/** Each stop, or the pause, with the command that goes on. */
export function describeHalts(state: RunState, root: string): string[] {
  const resume = `Resume with:\n  pilot run ${shellWord(oneLine(fromHere(root, state.planPath)))}`;
  const pause = state.pause === null ? [] : [`Paused. ${state.pause}\n\n${resume}`];
  return [...openStops(state).map((stop) => describeStop(stop, state, root)), ...pause];
}

export function describeRefusals({ refusedHosts }: RunState): string[] {
  const rows = refusedHosts.map(({ host, role, reason }) => [oneLine(host, 100), role, oneLine(reason)]);
  return rows.length === 0 ? [] : [`Refused hosts (add those that are needed to sandbox.allow_hosts):\n${table(rows)}`];
}
