import { counted, formatDuration, indent, localTime, oneLine } from '../../support/text.js';
import type { AgentFailure } from '../format/attempts.js';
import type { AgentStep, CommandRun, Stop, StopReason } from '../format/records.js';
import type { ReviewFinding, WorkResult } from '../format/results.js';
import type { PlanTask } from '../format/tasks.js';
import { failureOf } from '../state/attempts.js';
import { blocks, describeEnding } from '../state/command-results.js';
import { placeOf, type TrackedFinding, withStatus } from '../state/finding-status.js';
import { lastGate, type StartedTask } from '../state/queries.js';
import { describeRung, replanOf, rungsIn } from '../state/recovery.js';
import { describeSpend, dollars, spendByTool, spentUsd } from '../state/spend.js';
import type { BaseGate, Review, RunState } from '../state/state.js';

// Each stop as a value: where it happened, what happened, and the evidence. The CLI adds the ways out.

type Place = Pick<Stop, 'task' | 'step' | 'role'>;
type AgentPlace = { task: string | null; step: AgentStep; role: string };

const WHOLE_RUN: Place = { task: null, step: null, role: null };
const OUTPUT_LINES_SHOWN = 30;

export function inputsChanged(reason: 'plan_changed' | 'config_changed', file: string, diff: string): Stop {
  return stop(WHOLE_RUN, reason, `${file} has changed since this run accepted it.`, [diff]);
}

export function baseBroken(source: string, { commands }: BaseGate): Stop {
  const failed = commands.filter(blocks);
  const summary = `On ${source}, before any agent has worked, ${describeFailures(failed)}.`;
  return stop({ ...WHOLE_RUN, step: 'gate' }, 'base_broken', summary, failed.flatMap(outputOf));
}

export function feedbackApproval(tasks: readonly PlanTask[]): Stop {
  const summary = 'Your feedback has become new tasks in the plan, and some declare a protected area.';
  return stop(
    { ...WHOLE_RUN, step: 'feedback' },
    'feedback_approval',
    summary,
    tasks.map(({ text }) => text),
  );
}

export function humanTask({ id, title, text }: PlanTask): Stop {
  return stop({ ...WHOLE_RUN, task: id }, 'human_task', `"${title}" is a task for a person.`, [text]);
}

export function escalated(place: AgentPlace, { summary, escalations }: WorkResult): Stop {
  const questions = escalations.map(({ reason, question, options, recommended }) =>
    lines(question, reason, ...options.map((option) => `- ${option}`), recommended && `Recommended: ${recommended}`),
  );
  return stop(place, 'escalated', `${place.role} needs your decision.`, [summary, ...questions]);
}

export function agentFailed(place: AgentPlace, { cause, message }: AgentFailure, log: string): Stop {
  const { role } = place;
  const evidence = [message, `Log: ${log}`];
  if (cause === 'auth') return stop(place, 'auth', `${role} is not signed in, or its key was refused.`, evidence);
  if (cause === 'timeout' || cause === 'idle') return stop(place, 'timeout', `${role} ran out of time.`, evidence);
  if (cause === 'bad_model') return stop(place, 'agent_failed', `roles.${role}.model is not available.`, evidence);
  if (cause === 'balance')
    return stop(
      place,
      'agent_failed',
      `The account of ${role} has no balance left. Add credit, or raise its limit.`,
      evidence,
    );
  if (cause === 'refusal')
    return stop(
      place,
      'agent_failed',
      `The model of ${role} refused, in two conversations: "${oneLine(message, 300)}"`,
      evidence,
    );
  if (cause === 'watch')
    return stop(place, 'gate_finding', `A watched path is not as it was before ${role} worked.`, evidence);
  if (cause === 'usage_limit') {
    return stop(place, 'agent_failed', `${role} still meets a usage limit after many waits for its reset.`, evidence);
  }
  return stop(place, 'agent_failed', `${role} gave no usable result, several times over.`, evidence);
}

export function outageTooLong(
  place: AgentPlace,
  { message, resetsAt }: AgentFailure,
  length: number,
  log: string,
): Stop {
  const what =
    resetsAt === undefined
      ? `The model of ${place.role} has been failing for ${formatDuration(length)}.`
      : `The vendor of ${place.role} asks for a pause until ${localTime(resetsAt)}.`;
  const summary = `${what} pilot waits no longer (recovery.outage).`;
  return stop(place, 'agent_failed', summary, [message, `Log: ${log}`]);
}

export function attemptsSpent(place: AgentPlace, used: number, failure: AgentFailure | undefined): Stop {
  const summary = `The task has had ${counted(used, 'attempt')}, which uses up recovery.max_attempts. Resuming allows as many again.`;
  return stop(place, 'agent_failed', summary, failure === undefined ? [] : [failure.message]);
}

export function budgetSpent(place: AgentPlace, state: RunState): Stop {
  const budget = dollars(state.inputs.rules.budgetUsd ?? 0);
  const summary = `The plan has cost ${dollars(spentUsd(state))}, which uses up limits.budget_usd of ${budget}.`;
  return stop(place, 'budget', summary, [lines(...spendByTool(state).map(describeSpend))]);
}

/** The gate has failed, and no agent may try again. */
export function gateStop(task: StartedTask, role: string, tracked: readonly TrackedFinding[]): Stop {
  const { plan, work } = task;
  const place = { task: plan.id, step: 'gate', role } as const;
  const failed = lastGate(work)?.commands.filter(blocks) ?? [];
  if (failed.length > 0) {
    const summary = `No rework is left, and ${describeFailures(failed)}.`;
    return stop(place, 'gate_failed', summary, [...failed.flatMap(outputOf), ...triedFor(task)], tracked);
  }
  // What an agent could still mend or justify gets its turn once the person has decided the rest.
  const forPerson = withStatus(tracked, 'for_person');
  if (forPerson.some(({ finding }) => finding.check === 'protected_area')) {
    return stop(place, 'protected_area', 'The task changed a protected area that it does not declare.', [], forPerson);
  }
  const summary =
    forPerson.length > 0
      ? `The gate has ${counted(forPerson.length, 'finding')} for you to decide.`
      : `No rework is left, with ${counted(tracked.length, 'finding')} still standing.`;
  return stop(place, 'gate_finding', summary, triedFor(task), forPerson.length > 0 ? forPerson : tracked);
}

/** The rungs that were climbed, and what the designer made of it. */
function triedFor(task: StartedTask): string[] {
  const { work } = task;
  const last = work.attempts.at(-1);
  if (last === undefined || work.rungs.length === 0) return [];
  const advice = replanOf({ attempts: [last] });
  const failure = last.step === 'replan' ? failureOf(last) : undefined;
  return [
    lines('Also tried:', ...rungsIn(work, task).map((rung) => `- ${describeRung(rung)}`)),
    ...(advice
      ? [lines(`The designer: ${advice.summary}`, ...advice.escalations.map(({ question }) => question))]
      : []),
    ...(failure ? [`The designer gave no result: ${failure.message}`] : []),
  ];
}

/** The implementer has had its try at a conflict. */
export function conflicted({ plan, work }: StartedTask, tracked: readonly TrackedFinding[]): Stop {
  const { unresolved = [], commands = [] } = lastGate(work) ?? {};
  const summary = `The task conflicts with what is now below it, in ${work.replay?.conflicts.join(', ')}, and the implementer did not settle that.`;
  const markers = unresolved.length === 0 ? [] : [`Untouched, or with conflict markers left: ${unresolved.join(', ')}`];
  return stop(
    { task: plan.id, step: 'gate', role: 'implementer' },
    'conflict',
    summary,
    [...markers, ...commands.filter(blocks).flatMap(outputOf)],
    tracked,
  );
}

export function unruled({ plan, work }: StartedTask, tracked: readonly TrackedFinding[]): Stop {
  const place = { task: plan.id, step: 'review', role: work.reviews.at(-1)?.role ?? null } as const;
  return stop(
    place,
    'gate_finding',
    `No reviewer has accepted ${counted(tracked.length, 'justification')}.`,
    [],
    tracked,
  );
}

export function reviewQuestion(
  task: string,
  { role, document, problem }: Review,
  open: readonly ReviewFinding[],
): Stop {
  const questions = open.map(({ title, detail, repeats }) =>
    lines(repeats ? `${title} (raised again after its fix)` : title, detail),
  );
  const summary = `${role} has ${counted(open.length, 'question')} for you in ${document}.`;
  return stop(
    { task, step: 'answer', role },
    'review_question',
    summary,
    problem === null ? questions : [problem, ...questions],
  );
}

export function reviewLimit(task: StartedTask): Stop {
  const { plan, work } = task;
  const review = work.reviews.at(-1);
  return stop(
    { task: plan.id, step: 'review', role: review?.role ?? null },
    'review_limit',
    `Review ${work.reviews.length} still asked for changes. Those that were chosen are made and gated, but not reviewed.`,
    [
      lines(...(review?.result.findings.map(({ title }) => `- ${title}`) ?? [])),
      `Review: ${review?.document}`,
      ...triedFor(task),
    ],
  );
}

export function branchTaken(task: string, branch: string): Stop {
  const summary = `The branch ${branch} is checked out, or is not as pilot left it, and pilot will not move it.`;
  return stop({ task, step: 'deliver', role: null }, 'conflict', summary, []);
}

export function editsClashed(task: string, wip: string, shellBranches: readonly string[]): Stop {
  const summary = `The task was edited in more than one place. What \`pilot shell\` held is now on ${shellBranches.join(' and ')}.`;
  return stop({ task, step: 'collect', role: null }, 'conflict', summary, [`Only ${wip} will be taken.`]);
}

function stop(
  place: Place,
  reason: StopReason,
  summary: string,
  evidence: string[],
  tracked: readonly TrackedFinding[] = [],
): Stop {
  const findings = tracked.map(({ finding }) => finding);
  return { ...place, reason, summary, evidence: [...evidence, ...tracked.map(describeFinding)], findings };
}

function describeFinding({ finding, justification, ruling }: TrackedFinding): string {
  return lines(
    `${finding.id} ${finding.check} ${placeOf(finding)}`.trim(),
    finding.message,
    ...finding.evidence.map((line) => indent(line, '  ')),
    justification === null ? '' : `Justification: ${justification}`,
    ruling === null ? '' : `The reviewer: ${ruling}`,
  );
}

function describeFailures(runs: readonly CommandRun[]): string {
  return runs
    .map((run) => `${run.isSetup ? 'the setup command ' : ''}\`${run.command}\` ${describeEnding(run)}`)
    .join(', and ');
}

function outputOf({ output, failures, log }: CommandRun): string[] {
  const first = failures ? [...failures.split('\n').slice(0, OUTPUT_LINES_SHOWN), '[...]'] : [];
  return [lines(...first, ...output.split('\n').slice(-OUTPUT_LINES_SHOWN), `Log: ${log}`)];
}

function lines(...texts: string[]): string {
  return texts.filter((text) => text.trim() !== '').join('\n');
}
