import { answerCommand, clearingCommand, WHOLE_RUN, waysOut } from '../../core/policy/replies/ways-out.js';
import { findTask, needsPerson } from '../../core/state/queries.js';
import type { RunState, StopRecord } from '../../core/state/state.js';
import { indent, oneLine, plain, shellWord } from '../../support/text.js';
import { fromHere } from '../paths.js';
import { table } from './table.js';

export function resumeCommand(stop: StopRecord, state: RunState, root: string, mayGetCompany = false): string {
  return clearingCommand(stop, state, fromHere(root, state.planPath), mayGetCompany);
}

/** For a run that is alive. */
export function replyCommand(stop: StopRecord, state: RunState, root: string): string {
  return answerCommand(stop, state, fromHere(root, state.planPath));
}

/** What happened, the evidence, the ways out and the command. */
function describeStop(stop: StopRecord, state: RunState, root: string, isLive: boolean): string {
  const place = [stop.task === null ? null : `task ${stop.task}`, stop.step].filter((part) => part !== null).join(', ');
  const evidence = stop.evidence.filter((text) => text.trim() !== '').map((text) => indent(text, '  | '));
  const wip = findTask(state, stop.task)?.work?.withPerson?.wip?.branch;
  const byHand =
    wip === undefined || stop.step === 'collect'
      ? []
      : [`To mend it yourself, commit on ${wip}${isLive ? '' : ' or edit in `pilot shell`'}, then resume.`];
  const isCarried = state.carried.includes(stop);
  const ways = [...waysOut(stop, isCarried), ...byHand].map((way) => `  - ${way}`);
  const blocks = [
    `${isCarried ? 'Needs you' : 'Stopped'}${place === '' ? '' : ` at ${place}`}: ${stop.reason}\n  ${stop.summary}`,
    ...evidence,
    `Ways out:\n${ways.join('\n')}`,
    `Resume with:\n  ${(isLive ? replyCommand : resumeCommand)(stop, state, root)}`,
  ];
  return plain(blocks.join('\n\n'));
}

/** Each stop, or the pause, with the command that goes on. */
export function describeHalts(state: RunState, root: string, isLive = false): string[] {
  const resume = `Resume with:\n  ${isLive ? `pilot answer ${WHOLE_RUN} ${shellWord(oneLine(fromHere(root, state.planPath)))}` : runCommand(state, root)}`;
  // A stop of the whole run comes last, where the eye is, since its command is the one to give.
  const stops = needsPerson(state).sort((a, b) => Number(a.task === null) - Number(b.task === null));
  const pause = state.pause === null ? [] : [`Paused. ${state.pause}\n\n${resume}`];
  return [...stops.map((stop) => describeStop(stop, state, root, isLive)), ...pause];
}

export function describeRefusals({ refusedHosts }: RunState): string[] {
  const rows = refusedHosts.map(({ host, role, reason }) => [oneLine(host, 100), role, oneLine(reason)]);
  return rows.length === 0 ? [] : [`Refused hosts (add those that are needed to sandbox.allow_hosts):\n${table(rows)}`];
}

export function runCommand({ planPath }: RunState, root: string): string {
  return `pilot run ${shellWord(oneLine(fromHere(root, planPath)))}`;
}
