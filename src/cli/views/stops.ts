import { clearingCommand, waysOut } from '../../core/policy/ways-out.js';
import type { RunState, StopRecord } from '../../core/state/state.js';
import { indent, plain } from '../../support/text.js';
import { fromHere } from '../paths.js';

export function resumeCommand(stop: StopRecord, state: RunState, root: string, mayGetCompany = false): string {
  return clearingCommand(stop, state, fromHere(root, state.planPath), mayGetCompany);
}

/** What happened, the evidence, the ways out and the command. */
export function describeStop(stop: StopRecord, state: RunState, root: string): string {
  const place = [stop.task === null ? null : `task ${stop.task}`, stop.step].filter((part) => part !== null).join(', ');
  const evidence = stop.evidence.filter((text) => text.trim() !== '').map((text) => indent(text, '  | '));
  const wip = state.tasks.find(({ plan }) => plan.id === stop.task)?.work?.withPerson?.wip?.branch;
  const byHand =
    wip === undefined || stop.step === 'collect'
      ? []
      : [`To mend it yourself, commit on ${wip} or edit in \`pilot shell\`, then resume.`];
  const ways = [...waysOut(stop, isCarried(stop, state)), ...byHand].map((way) => `  - ${way}`);
  const blocks = [
    `${isCarried(stop, state) ? 'Needs you' : 'Stopped'}${place === '' ? '' : ` at ${place}`}: ${stop.reason}\n  ${stop.summary}`,
    ...evidence,
    `Ways out:\n${ways.join('\n')}`,
    `Resume with:\n  ${resumeCommand(stop, state, root)}`,
  ];
  return plain(blocks.join('\n\n'));
}

export function isCarried(stop: StopRecord, { carried }: RunState): boolean {
  return carried.some((each) => each === stop);
}
