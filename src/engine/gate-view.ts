import type { GateCommand } from '../config/config.js';
import { labelOf } from '../gate/commands.js';
import { blocks, describeEnding, hasFailed, verdictOf } from '../gate/endings.js';
import { type Case, casesOf, placeOf, withStanding } from '../gate/standing.js';
import { lastGate, lastOwnGate } from '../state/queries.js';
import type { CommandRun } from '../state/records.js';
import type { RunState, TaskWork } from '../state/state.js';
import { fenced, oneLine } from '../support/text.js';

/** The gate's evidence, as prompts use it. */
export function gateView(work: TaskWork): object {
  const own = lastOwnGate(work);
  const cases = casesOf(work);
  return {
    commands: own?.commands.map(runView),
    failed: lastGate(work)?.commands.filter(blocks).map(runView),
    trials: own?.trials.map((trial) => ({
      ...verdictOf(trial),
      failed: verdictOf(trial).isDoubt ? trial.commands.filter(hasFailed).map(runView) : [],
    })),
    unverified: own?.unverified.slice(0, 30).join(', '),
    open: withStanding(cases, 'open', 'rejected').map(caseView),
    toRule: withStanding(cases, 'justified', 'rejected').map(caseView),
    noted: withStanding(cases, 'noted', 'waived', 'accepted').map(caseView),
  };
}

export function commandView(command: GateCommand, { baseGate }: RunState): object {
  const label = labelOf(command);
  return { command: label, paths: command.paths.join(', '), isRed: baseGate?.red.includes(label) ?? false };
}

function runView(run: CommandRun): object {
  const output = hasFailed(run) ? run.output : run.output.slice(-1500);
  return { command: run.command, isSetup: run.isSetup, ending: describeEnding(run), output: fenced(output) };
}

function caseView({ finding, standing, justification, ruling }: Case): object {
  const { id, check, message, evidence, weight } = finding;
  return {
    id,
    check,
    message,
    place: placeOf(finding),
    evidence: evidence.length === 0 ? '' : fenced(evidence.join('\n')),
    justification: oneLine(justification ?? '', 2000),
    ruling: oneLine(ruling ?? ''),
    canJustify: weight === 'review' && standing !== 'rejected',
    isLeftOut: check === 'ignored_file',
    isWaived: standing === 'waived',
  };
}
