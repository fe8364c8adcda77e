import type { AgentFailure } from '../../core/format/attempts.js';
import type { Entry } from '../../core/format/events.js';
import type { AttemptOutcome, CommandRun, GateResult, Restack } from '../../core/format/records.js';
import { describeReply, wordsOf } from '../../core/policy/replies/queued.js';
import { describeEnding, hasFailed } from '../../core/state/command-results.js';
import { blocking, trackedFindings } from '../../core/state/finding-status.js';
import { countedTasks, historyOf, startedTask } from '../../core/state/queries.js';
import { RUNG_WORDS } from '../../core/state/recovery.js';
import type { RunState, TaskWork } from '../../core/state/state.js';
import { counted, formatDuration, localTime } from '../../support/text.js';

const FAILURE_WORDS: Partial<Record<AgentFailure['cause'], string>> = {
  usage_limit: 'usage limit',
  doubtful_review: 'asked again',
  overtaken: 'set aside',
};

/** The line that an event leaves on the terminal, if it is worth one. */
export function lineFor(entry: Entry, state: RunState): string | null {
  switch (entry.type) {
    case 'run_started':
    case 'run_resumed': {
      const verb = entry.type === 'run_started' ? 'Running' : 'Resuming';
      const model = state.script === null ? '' : ', with the scripted model';
      return `${verb} ${state.planPath}: ${counted(countedTasks(state).length, 'task')} on ${state.base.source}${model}`;
    }
    case 'host_refused':
      return `  refused: ${entry.role} tried to reach ${entry.host}`;
    case 'task_started': {
      const ahead = entry.aheadOf ? ` (ahead of ${entry.aheadOf.join(' and ')}, on the designer's judgement)` : '';
      return `${positionOf(entry.task, state)}  ${startedTask(state, entry.task).plan.title}${ahead}${entry.buildsOn ? ` (on ${entry.buildsOn}, while that is reviewed)` : ''}`;
    }
    case 'wait_started': {
      const { until, reason } = entry.wait;
      return `  waiting until ${localTime(until)} (${formatDuration(Date.parse(until) - Date.parse(entry.at))}): ${reason}`;
    }
    case 'attempt_started':
      return entry.standsInFor === null
        ? null
        : `  ${entry.role} stands in for ${entry.standsInFor}, whose wait would be long`;
    case 'verdict_taken':
      return entry.verdict.outcome === 'feedback'
        ? `Your answers to report ${entry.verdict.version} go to the designer`
        : null;
    case 'phase_written':
      return `Phase fb${state.phases.at(-1)?.round} is appended to ${state.planPath}`;
    case 'rung_taken':
      return `  ${entry.task} is stuck, and gets ${RUNG_WORDS[entry.rung]} (${entry.role})`;
    case 'head_start_lost':
      return `  ${entry.task} begins again on ${entry.start.branch}, since what it did ahead does not fit there`;
    case 'task_split':
      return `  ${entry.task} is split into ${entry.parts.map(({ id }) => id).join(', ')}`;
    case 'fix_given_up':
      return '  the fix is given up, since the review passed the work without it';
    case 'mend_given_up':
      return `  the findings are left for you: ${entry.reason}`;
    case 'committed':
      return entry.commits.length === 0 ? '  nothing has changed since the review' : null;
    case 'task_joined':
      return `  ${entry.next} joins ${entry.task}, which cannot pass a gate without it`;
    case 'spec_archived':
      return entry.branch
        ? `The change is archived on ${entry.branch.branch}`
        : `The change is not archived: ${entry.problems.join(' ')}`;
    case 'restacked':
      return describeRestack(entry.restack, state);
    case 'replayed': {
      const { conflicts } = entry.replay;
      return `  ${entry.task} is replayed on ${entry.start.branch}${conflicts.length === 0 ? '' : `, with conflicts in ${conflicts.join(', ')}`}`;
    }
    case 'stopped':
      return entry.stop.task === null ? null : `  ${entry.stop.task} stops: ${entry.stop.reason}`;
    case 'carried':
      return `  ${entry.stop.task} goes on, and needs you later: ${entry.stop.summary}`;
    case 'budget_renewed':
      return 'Approved: the plan may cost as much as its budget again';
    case 'attempt_finished': {
      const attempt = historyOf(state, entry.task).attempts.at(-1);
      return `  ${attempt?.step} (${attempt?.role}): ${describeOutcome(entry.outcome)}`;
    }
    case 'gate_finished':
      return `  ${entry.result.isFinal ? 'final gate' : 'gate'}: ${describeGate(entry.result, startedTask(state, entry.task).work)}`;
    case 'examined':
      return entry.passed
        ? null
        : `  gate: findings: ${[...new Set(entry.findings.map(({ check }) => check))].join(', ')}`;
    case 'base_moved':
      return `The base follows ${state.base.source} to ${entry.commit.slice(0, 8)}`;
    case 'base_gated':
      return entry.commands.length === 0
        ? null
        : `The base: ${describeCommands(entry.commands).join(', ') || 'passed'}`;
    case 'finding_waived':
      return `Waived ${entry.finding.id}: ${entry.finding.message}`;
    case 'edits_collected':
      return entry.pin === null ? null : `  your edits to ${entry.task} are taken`;
    case 'task_delivered':
      return `  done: ${startedTask(state, entry.task).work.branch}`;
    case 'reply_refused':
      return [`Not taken: ${entry.reason}`, ...wordsOf(entry.message).map((text) => `Your note was: ${text}`)].join(
        ' ',
      );
    case 'reply_taken':
      return entry.message ? `${describeReply(entry.message, state)} is taken (${state.planPath})` : null;
    default:
      return null;
  }
}

export function positionOf(task: string | null, state: RunState): string {
  if (task === null) return 'The whole plan';
  const tasks = state.tasks.filter((each) => each.plan.id === task || (each.parts.length === 0 && !each.dropped));
  return `Task ${tasks.findIndex(({ plan }) => plan.id === task) + 1} of ${tasks.length}: ${task}`;
}

function describeRestack({ base, merged, dropped, redone, adopted, amended = [] }: Restack, state: RunState): string {
  const isGivenUp = (id: string): boolean => dropped.includes(id) || redone.some(({ task }) => task === id);
  const withCommits = adopted.map(({ task }) => task);
  const toAmend = [...new Set(amended.map(({ task }) => task))];
  const parts = {
    [`The base follows ${state.base.source} to`]: base === null ? [] : [base.slice(0, 8)],
    'Merged:': merged,
    'Dropped:': dropped,
    'To be done again:': redone.map(({ task }) => task),
    'Commits made by hand are adopted on:': withCommits.filter((id) => !isGivenUp(id)),
    'Commits made by hand leave the stack with:': withCommits.filter(isGivenUp),
    'To be amended:': toAmend,
    'To be replayed:': state.queue.filter((id) => !isGivenUp(id) && !toAmend.includes(id)),
  };
  return Object.entries(parts)
    .flatMap(([words, ids]) => (ids.length === 0 ? [] : `${words} ${ids.join(', ')}.`))
    .join(' ');
}

function describeOutcome(outcome: AttemptOutcome): string {
  switch (outcome.kind) {
    case 'worked':
      return 'completed';
    case 'designed':
      return counted(outcome.result.tasks.length, 'new task');
    case 'replanned':
      return `${counted(outcome.result.split.length, 'new task')}, ${outcome.result.independent.length} independent`;
    case 'escalated':
      return 'escalated';
    case 'reviewed': {
      const { verdict, findings } = outcome.result;
      return [verdict.replace('_', ' '), ...(findings.length > 0 ? [counted(findings.length, 'finding')] : [])].join(
        ', ',
      );
    }
    case 'failed':
      return `${FAILURE_WORDS[outcome.failure.cause] ?? 'failed'}: ${outcome.failure.message}`;
  }
}

function describeGate({ commands, passed, unresolved }: GateResult, work: TaskWork): string {
  const checks = [...new Set(blocking(trackedFindings(work)).map(({ finding }) => finding.check))];
  const verdict = commands.length === 0 ? 'passed, with no command to run' : 'passed';
  const findings = checks.length === 0 ? [] : [`findings: ${checks.join(', ')}`];
  return [
    ...(passed ? [verdict] : []),
    ...describeCommands(commands),
    ...findings,
    ...unresolved.map((path) => `an unsettled conflict in ${path}`),
  ].join('; ');
}

function describeCommands(commands: readonly CommandRun[]): string[] {
  return commands
    .filter((run) => hasFailed(run) || run.flaky)
    .map((run) => `\`${run.command}\` ${describeEnding(run)}`);
}
