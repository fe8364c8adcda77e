import type { AgentFailure } from '../agents/events.js';
import type { StartedTask } from '../state/queries.js';
import type { AgentStep, Rules } from '../state/records.js';
import type { Attempt, TaskWork } from '../state/state.js';
import type { Action } from './actions.js';
import { agentFailed, escalated } from './stops.js';

const MAX_FAILURES = 3;
const WAIT_FOR_UNKNOWN_RESET = 30 * 60_000;
/** Trying again cannot help with these. */
const FINAL_CAUSES: AgentFailure['cause'][] = ['auth', 'bad_model', 'timeout'];

/** An attempt at an agent's step, or the stop that its earlier attempts call for. */
export function nextAttempt(task: StartedTask, step: AgentStep, role: string, rules: Rules): Action {
  const { work } = task;
  const tries = work.attempts.slice(work.countFrom.attempts).filter(({ round }) => round === work.round);
  const last = tries.findLast(({ outcome }) => outcome !== null);
  const place = { task: task.plan.id, step, role };
  const attempt = { kind: 'attempt', ...place, conversation: conversationFor(work, step, role) } as const;

  if (last?.outcome?.kind === 'escalated') return { kind: 'stop', stop: escalated(place, last.outcome.result) };
  if (last?.outcome?.kind !== 'failed') return { ...attempt, notBefore: null };

  const { failure } = last.outcome;
  const failedAt = Date.parse(last.endedAt ?? last.startedAt);
  if (failure.cause === 'usage_limit') {
    const reset = failure.resetsAt ?? failedAt + WAIT_FOR_UNKNOWN_RESET;
    return { ...attempt, notBefore: Math.max(reset, failedAt + rules.retryDelay) };
  }
  const failures = tries.filter((each) => ![undefined, 'usage_limit'].includes(causeOf(each))).length;
  if (failures >= MAX_FAILURES || FINAL_CAUSES.includes(failure.cause)) {
    return { kind: 'stop', stop: agentFailed(place, failure, last.log) };
  }
  return { ...attempt, notBefore: failedAt + rules.retryDelay * 2 ** (failures - 1) };
}

/** Each review starts afresh. Any other step goes on with the role's latest conversation about the task. */
function conversationFor(work: TaskWork, step: AgentStep, role: string): string | null {
  const latest = work.attempts.findLast(
    (attempt) =>
      attempt.role === role &&
      (step !== 'review' || attempt.round === work.round) &&
      (attempt.conversation !== null || causeOf(attempt) === 'lost_conversation'),
  );
  return latest === undefined || causeOf(latest) === 'lost_conversation' ? null : latest.conversation;
}

function causeOf({ outcome }: Attempt): AgentFailure['cause'] | undefined {
  return outcome?.kind === 'failed' ? outcome.failure.cause : undefined;
}
