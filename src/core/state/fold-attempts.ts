import type { AttemptEvent, Entry } from '../format/events.js';
import type { Attempt, AttemptHistory } from './state.js';

export function foldAttempts(
  { attempts, round, lane }: AttemptHistory & { lane?: number | null },
  entry: Entry<AttemptEvent>,
): Attempt[] {
  switch (entry.type) {
    case 'attempt_started': {
      const { step, role, standsInFor, tool, log, at } = entry;
      const unknown = { conversation: null, outcome: null, spend: null, endedAt: null };
      return [...attempts, { step, role, standsInFor, tool, log, round, lane: lane ?? 0, startedAt: at, ...unknown }];
    }
    case 'conversation_known':
      return amendLast(attempts, { conversation: entry.conversation });
    case 'attempt_finished':
      return amendLast(attempts, { outcome: entry.outcome, spend: entry.spend, endedAt: entry.at });
  }
}

export function amendLast<T>(list: readonly T[], change: Partial<T>): T[] {
  return list.map((item, index) => (index === list.length - 1 ? { ...item, ...change } : item));
}
