import type { AgentStep, Stop } from '../format/records.js';

/** What `decide` can ask for. Each kind has its file in `steps/`. */
export type Action =
  | {
      kind:
        | 'start'
        | 'gate'
        | 'commit'
        | 'replay'
        | 'answer'
        | 'gate_final'
        | 'finish'
        | 'deliver'
        | 'offer'
        | 'collect';
      task: string;
    }
  | AttemptAction
  | { kind: 'join'; task: string; next: string }
  | { kind: 'gate_base' | 'report' | 'add_phase' | 'write_phase' | 'close_review' | 'validate_spec' | 'archive_spec' }
  | { kind: 'stop' | 'carry'; stop: Stop };

export interface AttemptAction {
  kind: 'attempt';
  /** Null for a step about the whole plan. */
  task: string | null;
  step: AgentStep;
  role: string;
  /** The end of the back-off after a failure, in milliseconds since the epoch. */
  notBefore: number | null;
  /** The roles that met a usage limit at this step, and when each may try again. */
  limited: { role: string; until: number }[];
}

/** An attempt that may start now. Its role may be a fallback. */
export interface AttemptSpec<Task = string | null> extends Pick<AttemptAction, 'step' | 'role'> {
  task: Task;
  standsInFor: string | null;
}

/** Null for an action about the whole plan. */
export function taskOf(action: Action): string | null {
  if ('stop' in action) return action.stop.task;
  return 'task' in action ? action.task : null;
}
