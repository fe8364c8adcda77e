import type { AgentStep, Stop } from '../state/records.js';

/** What `decide` can ask for. Each kind has its file in `steps/`. */
export type Action =
  | {
      kind: 'start' | 'gate' | 'commit' | 'answer' | 'gate_final' | 'finish' | 'deliver' | 'offer' | 'collect';
      task: string;
    }
  | AttemptAction
  | { kind: 'gate_base' | 'report' }
  | { kind: 'stop'; stop: Stop };

export interface AttemptAction {
  kind: 'attempt';
  task: string;
  step: AgentStep;
  role: string;
  /** The conversation to resume. */
  conversation: string | null;
  /** Milliseconds since the epoch. */
  notBefore: number | null;
}
