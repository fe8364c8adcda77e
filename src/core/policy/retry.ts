import type { AgentFailure } from '../format/attempts.js';
import type { AgentStep, Rules } from '../format/records.js';
import { attemptsUsed, endOf, failureOf, triesOf } from '../state/attempts.js';
import { allWork, findTask, historyOf, newestCommit, startedTask, topOfStack } from '../state/queries.js';
import { budgetLeft } from '../state/spend.js';
import type { Attempt, RunState, TaskWork } from '../state/state.js';
import type { Action, AttemptAction, AttemptSpec } from './actions.js';
import { conversationFor } from './conversation.js';
import { isWaitedOut, outageLength, outagesAt } from './outage.js';
import { WAIT_FOR_UNKNOWN_RESET } from './quota.js';
import { recoveryOf } from './recovery-rules.js';
import { agentFailed, attemptsSpent, budgetSpent, escalated, outageTooLong } from './stops.js';

// Trying a step again, after a failed attempt or a broken sandbox. What follows a failed gate is in ladder.ts.

/** The limit that all causes share which have none of their own. */
const MAX_FAILURES = 3;
const MAX_BY_CAUSE: Partial<Record<AgentFailure['cause'], number>> = {
  // Trying again cannot help with these.
  auth: 1,
  bad_model: 1,
  balance: 1,
  timeout: 1,
  watch: 1,
  refusal: 2,
  // With their growing waits, this many span more than a five-hour window when no reset is known.
  usage_limit: 8,
  // `recovery.outage` bounds a transient failure, and a review is doubted only once.
  transient: Number.POSITIVE_INFINITY,
  doubtful_review: Number.POSITIVE_INFINITY,
};
const MAX_SANDBOX_FAULTS = 3;
/** About ten minutes, which is enough for an engine's update. */
const MAX_OUTAGES = 300;
const OUTAGE_WAIT = 2000;

/** An attempt at an agent's step, or the stop that its earlier attempts or the budget call for. */
export function nextAttempt(task: string | null, step: AgentStep, role: string, state: RunState): Action {
  const { rules } = state.inputs;
  const tries = triesOf(historyOf(state, task));
  const last = tries.findLast(({ outcome }) => outcome !== null);
  const place = { task, step, role: last?.role ?? role };
  if (last?.outcome?.kind === 'escalated') return { kind: 'stop', stop: escalated(place, last.outcome.result) };

  const failure = last && failureOf(last);
  let notBefore: number | null = null;
  if (last && failure) {
    const count = tries.filter((each) => countsWith(failure, failureOf(each))).length;
    if (count >= (MAX_BY_CAUSE[failure.cause] ?? MAX_FAILURES))
      return { kind: 'stop', stop: agentFailed(place, failure, last.log) };
    if (failure.cause === 'transient' && isWaitedOut(tries, last, state))
      return { kind: 'stop', stop: outageTooLong(place, failure, outageLength(tries, state), last.log) };
    if (!(failure.cause in MAX_BY_CAUSE)) notBefore = endOf(last) + rules.retryDelay * 2 ** (count - 1);
  }
  const work = findTask(state, task)?.work;
  if (work && step !== 'review' && attemptsLeft(work, state) <= 0)
    return { kind: 'stop', stop: attemptsSpent(place, attemptsUsed(work), failure) };
  if ((budgetLeft(state) ?? 1) <= 0) return { kind: 'stop', stop: budgetSpent(place, state) };

  const spec = { id: nextId(task, state), task, step, role, standsInFor: null, commit: startingTree(task, state) };
  const holds = { notBefore, limited: limitedRoles(tries, rules), outages: outagesAt(tries, state) };
  return { kind: 'attempt', ...spec, conversation: conversationFor(spec, state), ...holds };
}

/** What is left of `recovery.max_attempts`. With `end`, what was left after that many attempts. */
export function attemptsLeft(work: TaskWork, state: RunState, end?: number): number {
  return (recoveryOf(state).maxAttempts ?? Number.POSITIVE_INFINITY) - attemptsUsed(work, end);
}

/** The attempt as this role makes it, which may be a fallback of the role that it was meant for. */
export function givenTo(role: string, spec: AttemptSpec, state: RunState): AttemptSpec {
  if (role === spec.role) return spec;
  const standIn = { ...spec, role, standsInFor: spec.role };
  return { ...standIn, conversation: conversationFor(standIn, state) };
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

/** The back-off matters when a limit names a reset that has already passed. */
function limitedRoles(tries: readonly Attempt[], { retryDelay, resetMargin }: Rules): AttemptAction['limited'] {
  const limits = tries.filter((each) => failureOf(each)?.cause === 'usage_limit');
  return limits.map((attempt, index) => {
    const reset = failureOf(attempt)?.resetsAt ?? endOf(attempt) + WAIT_FOR_UNKNOWN_RESET * (index + 1);
    const backOff = index > 0 && reset <= endOf(attempt) ? retryDelay * 2 ** index : 0;
    return { role: attempt.role, until: Math.max(reset + resetMargin, endOf(attempt) + backOff) };
  });
}

function countsWith({ cause }: AgentFailure, other: AgentFailure | undefined): boolean {
  return other !== undefined && (cause in MAX_BY_CAUSE ? other.cause === cause : !(other.cause in MAX_BY_CAUSE));
}
