import type { AgentFailure } from '../format/attempts.js';
import type { AgentStep, Rules } from '../format/records.js';
import { historyOf } from '../state/queries.js';
import { budgetLeft } from '../state/spend.js';
import type { Attempt, AttemptHistory, RunState } from '../state/state.js';
import type { Action, AttemptAction, AttemptSpec } from './actions.js';
import { agentFailed, budgetSpent, escalated } from './stops.js';

const MAX_FAILURES = 3;
/** With the waits below, this many span more than a five-hour window when no reset is known. */
const MAX_LIMITS = 8;
const WAIT_FOR_UNKNOWN_RESET = 30 * 60_000;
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
  return { kind: 'attempt', task, step, role, notBefore, limited: limitedRoles(limits, rules) };
}

/** Work on a task goes on in the role's latest conversation about it. Reviews, fallbacks and the rest start afresh. */
export function conversationFor(work: AttemptHistory, { task, step, role, standsInFor }: AttemptSpec): string | null {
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

function failureOf({ outcome }: Attempt): AgentFailure | undefined {
  return outcome?.kind === 'failed' ? outcome.failure : undefined;
}

function endOf({ startedAt, endedAt }: Attempt): number {
  return Date.parse(endedAt ?? startedAt);
}
