import { needsPerson } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { oneLine, shellWord } from '../../support/text.js';
import { fromHere } from '../paths.js';
import { describeStop } from './stops.js';
import { table } from './table.js';

/** Each stop, or the pause, with the command that goes on. */
export function describeHalts(state: RunState, root: string): string[] {
  const resume = `Resume with:\n  pilot run ${shellWord(oneLine(fromHere(root, state.planPath)))}`;
  // A stop of the whole run comes last, where the eye is, since its command is the one to give.
  const stops = needsPerson(state).sort((a, b) => Number(a.task === null) - Number(b.task === null));
  const pause = state.pause === null ? [] : [`Paused. ${state.pause}\n\n${resume}`];
  return [...stops.map((stop) => describeStop(stop, state, root)), ...pause];
}

export function describeRefusals({ refusedHosts }: RunState): string[] {
  const rows = refusedHosts.map(({ host, role, reason }) => [oneLine(host, 100), role, oneLine(reason)]);
  return rows.length === 0 ? [] : [`Refused hosts (add those that are needed to sandbox.allow_hosts):\n${table(rows)}`];
}
