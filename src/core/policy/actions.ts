import type { Event } from '../format/events.js';
import type { AgentStep, Answer, Stop } from '../format/records.js';

/** What `decide` can ask for. */
export type Action = Bookkeeping | Work;

/** Only events. `bookkeeping.ts` makes them. */
export type Bookkeeping =
  /** `on` is the task under review that it starts on. */
  | { kind: 'start'; task: string; on?: string }
  | { kind: 'finish'; task: string }
  | { kind: 'join'; task: string; next: string }
  /** `carried` is the question that `--keep-going` has answered for the person. */
  | { kind: 'answer'; task: string; answers: Answer[]; carried: Stop | null }
  | { kind: 'stop' | 'carry'; stop: Stop }
  /** A decision that is one event already. */
  | { kind: 'climb' | 'split' | 'add_mend' | 'give_up'; task: string; event: Event };

/** Each kind has its file in `run/steps`. */
export type Work =
  | { kind: 'gate' | 'examine' | 'commit' | 'replay' | 'gate_final' | 'deliver' | 'offer' | 'collect'; task: string }
  | AttemptAction
  | { kind: 'gate_base' | 'report' | 'restack' | 'close_review' }
  | { kind: 'add_phase' | 'write_phase' | 'validate_spec' | 'archive_spec' };

/** One call of an agent. */
export interface AttemptSpec<Task = string | null> {
  id: string;
  /** Null for a step about the whole plan. */
  task: Task;
  step: AgentStep;
  role: string;
  /** The role whose step this was, when a fallback takes it. */
  standsInFor: string | null;
  /** The one to go on with, or null for a new one. */
  conversation: string | null;
  /** The tree that it starts from. */
  commit: string;
}

export interface AttemptAction extends AttemptSpec {
  kind: 'attempt';
  /** The end of the back-off after a failure of the agent's own. Times are milliseconds since the epoch. */
  notBefore: number | null;
  /** The roles that met a usage limit at this step, and when each may try again. */
  limited: { role: string; until: number }[];
  /** Likewise for passing failures. `since` is when the role's model last answered. */
  outages: { role: string; until: number; since: number; reason: string }[];
}

/** Null for an action about the whole plan. */
export function taskOf(action: Action): string | null {
  if ('stop' in action) return action.stop.task;
  return 'task' in action ? action.task : null;
}
