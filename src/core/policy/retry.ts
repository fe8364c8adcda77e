import type { AgentFailure } from '../format/attempts.js';
import type { AgentStep, Rules } from '../format/records.js';
import { blocking, trackedFindings, withStatus } from '../state/finding-status.js';
import { allWork, historyOf, newestCommit, type StartedTask, startedTask, topOfStack } from '../state/queries.js';
import { budgetLeft } from '../state/spend.js';
import type { Attempt, RunState, TaskWork } from '../state/state.js';
import type { Action, AttemptAction, AttemptSpec } from './actions.js';
import { WAIT_FOR_UNKNOWN_RESET } from './quota.js';
import { agentFailed, budgetSpent, conflicted, escalated, gateStop } from './stops.js';

// Every rule on trying again: after a failed attempt, a usage limit, a failed gate and a broken sandbox.

const MAX_FAILURES = 3;
/** With their growing waits, this many span more than a five-hour window when no reset is known. */
const MAX_LIMITS = 8;
const MAX_SANDBOX_FAULTS = 3;
/** About ten minutes, which is enough for an engine's update. */
const MAX_OUTAGES = 300;
const OUTAGE_WAIT = 2000;
/** Trying again cannot help with these. */
const FINAL_CAUSES: AgentFailure['cause'][] = ['auth', 'bad_model', 'timeout', 'watch'];

/** An attempt at an agent's step, or the stop that its earlier attempts or the budget call for. */
export function nextAttempt(task: string | null, step: AgentStep, role: string, state: RunState): Action {
  const work = historyOf(state, task);
  const { rules } = state.inputs;
  const tries = work.attempts.slice(work.countFrom.attempts).filter(({ round }) => round === work.round);
  const last = tries.findLast(({ outcome }) => outcome !== null);
  const place = { task, step, role: last?.role ?? role };
  if (last?.outcome?.kind === 'escalated') return { kind: 'stop', stop: escalated(place, last.outcome.result) };

  const limits = tries.filter((each) => failureOf(each)?.cause === 'usage_limit');
  const failures = tries.filter((each) => failureOf(each) !== undefined).length - limits.length;
  const failure = last && failureOf(last);
  if (
    last &&
    failure &&
    (failures >= MAX_FAILURES || limits.length >= MAX_LIMITS || FINAL_CAUSES.includes(failure.cause))
  ) {
    return { kind: 'stop', stop: agentFailed(place, failure, last.log) };
  }
  if ((budgetLeft(state) ?? 1) <= 0) return { kind: 'stop', stop: budgetSpent(place, state) };

  const backsOff = last && failure && failure.cause !== 'usage_limit';
  const notBefore = backsOff ? endOf(last) + rules.retryDelay * 2 ** (failures - 1) : null;
  const spec = { id: nextId(task, state), task, step, role, standsInFor: null, commit: startingTree(task, state) };
  const conversation = conversationFor(spec, state);
  return { kind: 'attempt', ...spec, conversation, notBefore, limited: limitedRoles(limits, rules) };
}

/** The attempt as this role makes it, which may be a fallback of the role that it was meant for. */
export function givenTo(role: string, spec: AttemptSpec, state: RunState): AttemptSpec {
  if (role === spec.role) return spec;
  const standIn = { ...spec, role, standsInFor: spec.role };
  return { ...standIn, conversation: conversationFor(standIn, state) };
}

/** What follows a failed gate. A replay that fails goes to the implementer. For a conflict it has one try. */
export function reworkOrStop(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const role = work.replay === null ? authorOf(work) : 'implementer';
  const hasConflicts = (work.replay?.conflicts.length ?? 0) > 0;
  const cases = blocking(trackedFindings(work));
  const needsPerson = withStatus(cases, 'for_person').length > 0;
  if (!needsPerson && reworksUsed(work) < (hasConflicts ? 1 : state.inputs.rules.maxReworks)) {
    return nextAttempt(task.plan.id, 'rework', role, state);
  }
  return { kind: 'stop', stop: hasConflicts && !needsPerson ? conflicted(task, cases) : gateStop(task, role, cases) };
}

/** A sandbox that broke, or an engine that does not answer. */
export type SandboxFailure = 'fault' | 'outage';

/**
 * How long to wait after these failures in a row, or null to give up. A broken sandbox says nothing about the work, so
 * its step runs again and no other limit counts it.
 */
export function waitAfter(failures: readonly SandboxFailure[], { retryDelay }: Rules): number | null {
  const last = failures.at(-1);
  const count = failures.filter((each) => each === last).length;
  if (last === 'outage') return count < MAX_OUTAGES ? OUTAGE_WAIT : null;
  return count < MAX_SANDBOX_FAULTS ? retryDelay * (count - 1) : null;
}

function nextId(task: string | null, { tasks, own }: RunState): string {
  const histories = task === null ? [own] : tasks.filter(({ plan }) => plan.id === task).flatMap(allWork);
  return `${task ?? ''}#${histories.flatMap(({ attempts }) => attempts).length + 1}`;
}

/** An agent goes on from the task's newest files. A step about the whole plan reads the top of the stack. */
function startingTree(task: string | null, state: RunState): string {
  return task === null ? topOfStack(state).commit : newestCommit(startedTask(state, task).work);
}

/** Work on a task goes on in the role's latest conversation about it. Reviews, fallbacks and the rest start afresh. */
function conversationFor(
  { task, step, role, standsInFor }: Omit<AttemptSpec, 'conversation'>,
  state: RunState,
): string | null {
  const work = historyOf(state, task);
  const startsAfresh = task === null || step === 'review' || standsInFor !== null;
  const latest = work.attempts.findLast(
    (attempt) =>
      attempt.role === role &&
      (!startsAfresh || attempt.round === work.round) &&
      (attempt.conversation !== null || failureOf(attempt)?.cause === 'lost_conversation'),
  );
  return latest === undefined || failureOf(latest)?.cause === 'lost_conversation' ? null : latest.conversation;
}

/** The back-off matters when a limit names a reset that has already passed. */
function limitedRoles(limits: readonly Attempt[], { retryDelay, resetMargin }: Rules): AttemptAction['limited'] {
  return limits.map((attempt, index) => {
    const reset = failureOf(attempt)?.resetsAt ?? endOf(attempt) + WAIT_FOR_UNKNOWN_RESET * (index + 1);
    const backOff = index > 0 && reset <= endOf(attempt) ? retryDelay * 2 ** index : 0;
    return { role: attempt.role, until: Math.max(reset + resetMargin, endOf(attempt) + backOff) };
  });
}

/** The role whose tree is the newest. */
function authorOf({ attempts }: TaskWork): string {
  return attempts.findLast(({ outcome }) => outcome?.kind === 'worked')?.role ?? 'implementer';
}

/** Since the last other step of an agent, or since the person last cleared a stop. */
function reworksUsed({ attempts, countFrom }: TaskWork): number {
  const done = attempts
    .slice(countFrom.attempts)
    .filter(({ outcome }) => outcome?.kind === 'worked' || outcome?.kind === 'reviewed');
  return done.length - 1 - done.findLastIndex(({ step }) => step !== 'rework');
}

function failureOf({ outcome }: Attempt): AgentFailure | undefined {
  return outcome?.kind === 'failed' ? outcome.failure : undefined;
}

function endOf({ startedAt, endedAt }: Attempt): number {
  return Date.parse(endedAt ?? startedAt);
}
