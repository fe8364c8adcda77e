import type { AttemptEvent, Entry } from '../format/events.js';
import { findTask } from './queries.js';
import type { Attempt, AttemptHistory, RunState } from './state.js';

export function foldAttempts(
  { attempts, round, lane }: AttemptHistory & { lane?: number | null },
  entry: Entry<AttemptEvent>,
): Attempt[] {
  if (entry.type === 'attempt_started') {
    const { step, role, standsInFor, tool, log, id = log, at } = entry;
    const unknown = { conversation: null, outcome: null, spend: null, toolCalls: 0, isDiscarded: false, endedAt: null };
    return [...attempts, { id, step, role, standsInFor, tool, log, round, lane: lane ?? 0, startedAt: at, ...unknown }];
  }
  const change =
    entry.type === 'conversation_known'
      ? { conversation: entry.conversation }
      : { outcome: entry.outcome, spend: entry.spend, toolCalls: entry.toolCalls ?? 0, endedAt: entry.at };
  if (entry.id === undefined) return amendLast(attempts, change);
  return attempts.map((attempt) => (attempt.id === entry.id ? { ...attempt, ...change } : attempt));
}

/** A role's outage begins with a passing failure, and ends as soon as its model answers. */
export function foldOutages(
  state: RunState,
  { task, outcome, toolCalls = 0, at }: Entry<AttemptEvent & { type: 'attempt_finished' }>,
): RunState['outages'] {
  const role = (task === null ? state.own : findTask(state, task)?.work)?.attempts.at(-1)?.role ?? '';
  const { [role]: before, ...others } = state.outages;
  if (outcome.kind !== 'failed' || outcome.failure.cause !== 'transient') return others;
  const since = before === undefined || toolCalls > 0 ? Date.parse(at) : before.since;
  return { ...others, [role]: { since, retryAt: outcome.failure.resetsAt ?? 0 } };
}

export function amendLast<T>(list: readonly T[], change: Partial<T>): T[] {
  return list.map((item, index) => (index === list.length - 1 ? { ...item, ...change } : item));
}
