import type { AttemptEvent, Entry } from '../format/events.js';
import type { Attempt, AttemptHistory } from './state.js';

export function foldAttempts(
  { attempts, round, lane }: AttemptHistory & { lane?: number | null },
  entry: Entry<AttemptEvent>,
): Attempt[] {
  if (entry.type === 'attempt_started') {
    const { step, role, standsInFor, tool, log, id = log, at } = entry;
    const unknown = { conversation: null, outcome: null, spend: null, endedAt: null };
    return [...attempts, { id, step, role, standsInFor, tool, log, round, lane: lane ?? 0, startedAt: at, ...unknown }];
  }
  const change =
    entry.type === 'conversation_known'
      ? { conversation: entry.conversation }
      : { outcome: entry.outcome, spend: entry.spend, endedAt: entry.at };
  if (entry.id === undefined) return amendLast(attempts, change);
  return attempts.map((attempt) => (attempt.id === entry.id ? { ...attempt, ...change } : attempt));
}

export function amendLast<T>(list: readonly T[], change: Partial<T>): T[] {
  return list.map((item, index) => (index === list.length - 1 ? { ...item, ...change } : item));
}
