import type { AgentFailure } from '../format/attempts.js';
import type { Attempt, AttemptHistory, Gate, RunState, TaskWork } from './state.js';

/** These say nothing of the agent or its work. */
const FROM_OUTSIDE: AgentFailure['cause'][] = ['transient', 'usage_limit', 'budget'];

export function failureOf({ outcome }: Attempt): AgentFailure | undefined {
  return outcome?.kind === 'failed' ? outcome.failure : undefined;
}

export function endOf({ startedAt, endedAt }: Pick<Attempt, 'startedAt' | 'endedAt'>): number {
  return Date.parse(endedAt ?? startedAt);
}

/** In a run that is alive. A step that an earlier run left without an end was cut off. */
export function isUnderWay({ startedAt, endedAt }: Attempt | Gate, { resumedAt }: RunState): boolean {
  return endedAt === null && startedAt >= resumedAt;
}

/** Ended by a kill, a vendor or a limit. */
export function wasCutOff(attempt: Attempt): boolean {
  return attempt.outcome === null || FROM_OUTSIDE.some((cause) => cause === failureOf(attempt)?.cause);
}

/** The attempts at the step that is due, since the person last cleared a stop. */
export function triesOf({ attempts, countFrom, round }: AttemptHistory): Attempt[] {
  return attempts.slice(countFrom.attempts).filter((attempt) => attempt.round === round);
}

/** How many of the first `end` count towards `recovery.max_attempts`. Reviews have a limit of their own. */
export function attemptsUsed({ attempts, ladderFrom }: TaskWork, end = attempts.length): number {
  return attempts.slice(ladderFrom.attempts, end).filter((attempt) => attempt.step !== 'review' && !wasCutOff(attempt))
    .length;
}
