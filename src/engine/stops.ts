import type { AgentFailure } from '../agents/events.js';
import type { ReviewFinding, WorkResult } from '../agents/results.js';
import { describeEnding, hasFailed } from '../gate/commands.js';
import type { PlanTask } from '../plan/plan.js';
import { lastGate, type StartedTask } from '../state/queries.js';
import type { AgentStep, Stop } from '../state/records.js';
import type { Review } from '../state/state.js';
import { counted } from '../support/text.js';

/** Each stop as a value: where it happened, what happened, and the evidence. The CLI adds the ways out. */

interface Place {
  task: string;
  step: AgentStep;
  role: string;
}

export function inputsChanged(reason: 'plan_changed' | 'config_changed', file: string, diff: string): Stop {
  const summary = `${file} has changed since this run accepted it.`;
  return { task: null, step: null, role: null, reason, summary, evidence: [diff] };
}

export function humanTask({ id, title, text }: PlanTask): Stop {
  const summary = `"${title}" is a task for a person.`;
  return { task: id, step: null, role: null, reason: 'human_task', summary, evidence: [text] };
}

export function escalated(place: Place, { summary, escalations }: WorkResult): Stop {
  const questions = escalations.map(({ reason, question, options, recommended }) =>
    [question, reason, ...options.map((option) => `- ${option}`), recommended && `Recommended: ${recommended}`]
      .filter((line) => line !== '')
      .join('\n'),
  );
  return {
    ...place,
    reason: 'escalated',
    summary: `${place.role} needs your decision.`,
    evidence: [summary, ...questions],
  };
}

export function agentFailed(place: Place, { cause, message }: AgentFailure, log: string): Stop {
  const evidence = [message, `Log: ${log}`];
  if (cause === 'auth') return { ...place, evidence, reason: 'auth', summary: `${place.role} is not signed in.` };
  if (cause === 'timeout' || cause === 'idle') {
    return { ...place, evidence, reason: 'timeout', summary: `${place.role} ran out of time.` };
  }
  const summary =
    cause === 'bad_model'
      ? `The model in roles.${place.role}.model is not available.`
      : `${place.role} gave no usable result, several times over.`;
  return { ...place, evidence, reason: 'agent_failed', summary };
}

export function gateFailed({ plan, work }: StartedTask, role: string): Stop {
  const failed = lastGate(work)?.commands.filter(hasFailed) ?? [];
  return {
    task: plan.id,
    step: 'gate',
    role,
    reason: 'gate_failed',
    summary: failed.map((run) => `\`${run.command}\` ${describeEnding(run)}, and no rework is left.`).join(' '),
    evidence: failed.flatMap(({ output, log }) => [output.trimEnd().split('\n').slice(-30).join('\n'), `Log: ${log}`]),
  };
}

export function reviewQuestion(task: string, { role, document }: Review, open: readonly ReviewFinding[]): Stop {
  const questions = open.map(({ title, detail, repeats }) =>
    [repeats ? `${title} (raised again after a fix: a stalemate)` : title, detail].join('\n'),
  );
  const summary = `${role} has ${counted(open.length, 'question')} for you in ${document}.`;
  return { task, step: 'answer', role, reason: 'review_question', summary, evidence: questions };
}

export function reviewLimit({ plan, work }: StartedTask): Stop {
  const review = work.reviews.at(-1);
  return {
    task: plan.id,
    step: 'review',
    role: review?.role ?? null,
    reason: 'review_limit',
    summary: `The last of ${counted(work.reviews.length, 'review')} still asked for changes. Those that were chosen are made and gated, but not reviewed.`,
    evidence: [...(review?.result.findings.map(({ title }) => title) ?? []), `Review: ${review?.document}`],
  };
}

export function branchTaken(task: string, branch: string): Stop {
  const summary = `Your repository has a branch ${branch} that pilot did not put there, and pilot will not move it.`;
  return { task, step: 'deliver', role: null, reason: 'conflict', summary, evidence: [] };
}
