import type { GateCommand } from '../../config/config.js';
import type { CommandRun } from '../../core/format/records.js';
import { blocks, describeEnding, hasFailed, verdictOf } from '../../core/state/command-results.js';
import { placeOf, type TrackedFinding, trackedFindings, withStatus } from '../../core/state/finding-status.js';
import { lastGate, lastOwnGate } from '../../core/state/queries.js';
import type { RunState, TaskWork } from '../../core/state/state.js';
import { labelOf } from '../../gate/commands.js';
import { fenced, oneLine } from '../../support/text.js';

/** A command that passed ends with its totals. Before them it lists tests, mostly of other tasks. */
const SUMMARY_LINES = 12;

/** The gate's evidence, as prompts use it. */
export function gateView(work: TaskWork, logs: ReadonlyMap<string, string>): object {
  const own = lastOwnGate(work);
  const findings = trackedFindings(work);
  const view = (run: CommandRun): object => runView(run, logs);
  return {
    commands: own?.commands.map(view),
    failed: lastGate(work)?.commands.filter(blocks).map(view),
    trials: own?.trials.map((trial) => ({
      ...verdictOf(trial),
      failed: verdictOf(trial).isDoubt ? trial.commands.filter(hasFailed).map(view) : [],
    })),
    unverified: own?.unverified.slice(0, 30).join(', '),
    open: withStatus(findings, 'for_person', 'open', 'rejected').map(findingView),
    toRule: withStatus(findings, 'justified', 'rejected').map(findingView),
    noted: withStatus(findings, 'noted', 'waived', 'accepted').map(findingView),
  };
}

export function commandView(command: GateCommand, { baseGate }: RunState): object {
  const label = labelOf(command);
  return { command: label, paths: command.paths.join(', '), isRed: baseGate?.red.includes(label) ?? false };
}

/** `logs` gives the path in the sandbox of each log that has a copy there. */
export function runView(run: CommandRun, logs: ReadonlyMap<string, string>): object {
  const output = hasFailed(run) ? run.output : run.output.slice(-1500);
  return {
    command: run.command,
    isSetup: run.isSetup,
    ending: describeEnding(run),
    output: fenced(output),
    excerpt: fenced(hasFailed(run) ? output : output.trimEnd().split('\n').slice(-SUMMARY_LINES).join('\n')),
    isCut: run.failures !== undefined,
    failures: run.failures && fenced(run.failures),
    log: logs.get(run.log) ?? '',
  };
}

function findingView({ finding, standing, justification, ruling }: TrackedFinding): object {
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
