import { localTime } from '../../support/text.js';
import type { Mode } from '../format/records.js';
import type { RunState } from '../state/state.js';
import { type Action, taskOf } from './actions.js';

/** What the loop knows beyond the journal. Its keys are tasks, and null for the whole plan. */
export interface LoopFacts {
  now: number;
  /** No step starts after this time. */
  deadline: number | null;
  isPauseAsked: boolean;
  busy: ReadonlySet<string | null>;
  /** When each wait ends. */
  waits: ReadonlyMap<string | null, number>;
}

export type Move =
  | { kind: 'begin'; action: Action }
  | { kind: 'pause'; reason: string }
  /** Until something happens, or at the latest until that time. */
  | { kind: 'sleep'; until: number | null }
  | { kind: 'end' };

export const ASKED_TO_PAUSE = 'You asked for it.';

export function pastDeadline(deadline: number, late = ''): string {
  return `The run was to end at ${localTime(deadline)}${late}.`;
}

/** The actions that a pause holds back. The others are quick, and go on. */
const PAUSABLE: Action['kind'][] = ['start', 'attempt', 'gate', 'examine', 'gate_base', 'gate_final', 'replay'];

/** With `--ahead`, each lane may have the next task beside it. */
export function stepsAtOnce({ jobs, ahead }: Mode): number {
  return ahead ? 2 * jobs : jobs;
}

/** The loop's next move, given the actions that `decide` calls for. An action about the whole plan runs alone. */
export function schedule(actions: readonly Action[], { mode }: RunState, facts: LoopFacts): Move {
  const { now, deadline, isPauseAsked, busy, waits } = facts;
  const hasRoom = !busy.has(null) && busy.size < stepsAtOnce(mode);
  const free = actions.filter((action) => {
    const task = taskOf(action);
    return hasRoom && (task === null ? busy.size === 0 : !busy.has(task));
  });
  if (free.length === 0) return busy.size === 0 ? { kind: 'end' } : { kind: 'sleep', until: null };

  const startOf = (action: Action): number => Math.max(now, waits.get(taskOf(action)) ?? now);
  const due = free.find((action) => startOf(action) === now);
  if (due !== undefined && !PAUSABLE.includes(due.kind)) return { kind: 'begin', action: due };
  if (isPauseAsked) return { kind: 'pause', reason: ASKED_TO_PAUSE };
  const soonest = Math.min(...free.map(startOf));
  // While another lane works, it may still bring something that can be done in time.
  if (deadline !== null && (busy.size === 0 ? soonest : now) >= deadline) {
    const late = now < deadline ? `, and the next step could not start before ${localTime(soonest)}` : '';
    return { kind: 'pause', reason: pastDeadline(deadline, late) };
  }
  return due === undefined
    ? { kind: 'sleep', until: Math.min(soonest, deadline ?? soonest) }
    : { kind: 'begin', action: due };
}
