import type { Recovery } from '../format/records.js';
import type { RunState } from '../state/state.js';

export const DEFAULT_OUTAGE_HOURS = 6;

/** A run that began before there was a `[recovery]` table waits outages out, and has no ladder. */
const UNSTATED: Recovery = { outage: DEFAULT_OUTAGE_HOURS * 3_600_000, ladder: [], maxAttempts: null, roles: {} };

export function recoveryOf({ inputs }: RunState): Recovery {
  return inputs.rules.recovery ?? UNSTATED;
}
