import type { AgentFailure, QuotaReading, Spend } from '../core/format/attempts.js';

/** What an agent CLI does, in the same words for every CLI. */
export type AgentEvent =
  | { type: 'conversation'; id: string }
  | { type: 'said'; text: string }
  | { type: 'tool_started'; id: string; tool: string; detail: string }
  | { type: 'tool_finished'; id: string; output: string; failed: boolean }
  | { type: 'notice'; text: string }
  | { type: 'quota'; readings: QuotaReading[] }
  | { type: 'spend'; spend: Spend }
  /** Final. The value has not been checked against any schema. */
  | { type: 'result'; value: unknown }
  /** Final. */
  | { type: 'failed'; failure: AgentFailure };
