import { describeEnding, hasFailed } from '../../gate/commands.js';
import type { Entry } from '../../state/events.js';
import { startedTask } from '../../state/queries.js';
import type { GateResult, Outcome } from '../../state/records.js';
import type { RunState } from '../../state/state.js';
import { counted } from '../../support/text.js';

/** The line that an event leaves on the terminal, if it is worth one. */
export function lineFor(entry: Entry, state: RunState): string | null {
  switch (entry.type) {
    case 'run_started':
    case 'run_resumed': {
      const verb = entry.type === 'run_started' ? 'Running' : 'Resuming';
      const model = state.script === null ? '' : ', with the scripted model';
      return `${verb} ${state.planPath}: ${counted(state.tasks.length, 'task')} on ${state.base.source}${model}`;
    }
    case 'host_refused':
      return `  refused: ${entry.role} tried to reach ${entry.host}`;
    case 'task_started':
      return `${positionOf(entry.task, state)}  ${startedTask(state, entry.task).plan.title}`;
    case 'attempt_finished': {
      const attempt = startedTask(state, entry.task).work.attempts.at(-1);
      return `  ${attempt?.step} (${attempt?.role}): ${describeOutcome(entry.outcome)}`;
    }
    case 'gate_finished':
      return `  gate: ${describeGate(entry.result)}`;
    case 'task_delivered':
      return `  done: ${startedTask(state, entry.task).work.branch}`;
    default:
      return null;
  }
}

export function positionOf(task: string, { tasks }: RunState): string {
  return `Task ${tasks.findIndex(({ plan }) => plan.id === task) + 1} of ${tasks.length}: ${task}`;
}

function describeOutcome(outcome: Outcome): string {
  switch (outcome.kind) {
    case 'worked':
      return 'completed';
    case 'escalated':
      return 'escalated';
    case 'reviewed': {
      const { verdict, findings } = outcome.result;
      return [verdict.replace('_', ' '), ...(findings.length > 0 ? [counted(findings.length, 'finding')] : [])].join(
        ', ',
      );
    }
    case 'failed':
      return `${outcome.failure.cause === 'usage_limit' ? 'usage limit' : 'failed'}: ${outcome.failure.message}`;
  }
}

function describeGate({ commands }: GateResult): string {
  const failed = commands.find(hasFailed);
  if (failed !== undefined) return `\`${failed.command}\` ${describeEnding(failed)}`;
  return commands.length === 0 ? 'passed, with no command to run' : 'passed';
}
