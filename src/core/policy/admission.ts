import type { Wait } from '../format/records.js';
import type { AttemptAction } from './actions.js';
import type { Hold } from './quota.js';

/** When a role can take an attempt, and what holds it back until then. */
export interface Readiness extends Pick<Wait, 'role' | 'kind' | 'reason'> {
  at: number;
  /** When the outage began, if that is the obstacle. */
  downSince?: number;
}

export function readinessOf(
  role: string,
  quota: Hold | null,
  { limited, outages, notBefore }: AttemptAction,
): Readiness {
  const limit = limited.findLast((each) => each.role === role);
  const outage = outages.find((each) => each.role === role);
  const obstacles: Readiness[] = [
    { role, kind: 'quota', at: limit?.until ?? 0, reason: `${role} has met a usage limit` },
    { role, kind: 'quota', at: quota?.until ?? 0, reason: quota?.reason ?? '' },
    { role, kind: 'retry', at: notBefore ?? 0, reason: 'the last attempt failed' },
    { role, kind: 'retry', at: outage?.until ?? 0, reason: outage?.reason ?? '', downSince: outage?.since },
  ];
  return obstacles.reduce((latest, each) => (each.at > latest.at ? each : latest));
}

/**
 * A change of role loses the conversation, so a fallback is looked at only for a long wait. Nobody knows when an outage
 * will end, so there the time that it has lasted counts too.
 */
export function wantsFallback({ kind, at, downSince }: Readiness, now: number, longWait: number): boolean {
  return (kind === 'quota' || downSince !== undefined) && at > now && at - (downSince ?? now) >= longWait;
}

/** The fallback, if it saves a long wait. */
export function sooner(best: Readiness, fallback: Readiness, now: number, longWait: number): Readiness {
  const saves = best.downSince !== undefined || best.at - Math.max(fallback.at, now) >= longWait;
  return fallback.at < best.at && saves ? fallback : best;
}
