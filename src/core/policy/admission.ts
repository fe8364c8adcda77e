import type { Wait } from '../format/records.js';
import type { AttemptAction } from './actions.js';
import type { Hold } from './quota.js';

/** When a role can take an attempt, and what holds it back until then. */
export interface Readiness extends Pick<Wait, 'role' | 'kind' | 'reason'> {
  at: number;
}

export function readinessOf(role: string, quota: Hold | null, { limited, notBefore }: AttemptAction): Readiness {
  const limit = limited.findLast((each) => each.role === role);
  const obstacles: Readiness[] = [
    { role, kind: 'quota', at: limit?.until ?? 0, reason: `${role} has met a usage limit` },
    { role, kind: 'quota', at: quota?.until ?? 0, reason: quota?.reason ?? '' },
    { role, kind: 'retry', at: notBefore ?? 0, reason: 'the last attempt failed' },
  ];
  return obstacles.reduce((latest, each) => (each.at > latest.at ? each : latest));
}

/** A change of role loses the conversation, so a fallback is looked at only for a long wait on a quota. */
export function wantsFallback({ kind, at }: Readiness, now: number, longWait: number): boolean {
  return kind === 'quota' && at > now && at - now >= longWait;
}

/** The fallback, if it saves a long wait. */
export function sooner(best: Readiness, fallback: Readiness, now: number, longWait: number): Readiness {
  return fallback.at < best.at && best.at - Math.max(fallback.at, now) >= longWait ? fallback : best;
}
