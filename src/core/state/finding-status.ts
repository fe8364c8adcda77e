import type { GateFinding } from '../format/findings.js';
import { lastOwnGate, workResults } from './queries.js';
import type { TaskWork } from './state.js';

/** Where a gate's finding stands, given what the agents and the person have said of it. */
export type FindingStatus =
  /** Only reported. */
  | 'noted'
  | 'waived'
  /** Only a person can let it pass. */
  | 'for_person'
  /** The agent must undo it or, where its weight allows, justify it. */
  | 'open'
  /** It waits for a reviewer's ruling. */
  | 'justified'
  | 'accepted'
  | 'rejected';

export interface TrackedFinding {
  finding: GateFinding;
  standing: FindingStatus;
  justification: string | null;
  /** The reviewer's reason. */
  ruling: string | null;
}

/** The findings of the task's last gate, unless others are given. */
export function trackedFindings(
  work: TaskWork,
  findings: readonly GateFinding[] = lastOwnGate(work)?.findings ?? [],
): TrackedFinding[] {
  const justifications = workResults(work).flatMap((result) => result.justifications);
  const rulings = work.reviews.flatMap(({ result }) => result.rulings);
  return findings.map((finding) => {
    const given = justifications.findLast((each) => refersTo(each, finding) && each.reason.trim() !== '');
    const justification = given?.reason ?? finding.justification;
    const ruling = rulings.findLast((each) => refersTo(each, finding));
    const isWaived = work.waived.some(
      ({ id, check, path }) => id === finding.id && check === finding.check && path === finding.path,
    );
    const standing = isWaived ? 'waived' : statusOf(finding, justification, ruling?.accepted);
    return { finding, standing, justification, ruling: ruling?.reason ?? null };
  });
}

export function withStatus(tracked: readonly TrackedFinding[], ...statuses: FindingStatus[]): TrackedFinding[] {
  return tracked.filter(({ standing }) => statuses.includes(standing));
}

/** Those that keep a tree off the task's branch. */
export function blocking(tracked: readonly TrackedFinding[]): TrackedFinding[] {
  return withStatus(tracked, 'for_person', 'open', 'rejected');
}

export function refersTo({ finding: named }: { finding: string }, { id }: GateFinding): boolean {
  return named.replace(/[`#\s]/g, '').toLowerCase() === id;
}

export function placeOf({ path, line }: Pick<GateFinding, 'path' | 'line'>): string {
  return [path, line].filter((part) => part !== null && part !== '').join(':');
}

function statusOf({ weight }: GateFinding, justification: string | null, accepted: boolean | undefined): FindingStatus {
  if (weight === 'report') return 'noted';
  if (weight === 'stop') return 'for_person';
  if (weight === 'rework' || justification === null) return 'open';
  if (accepted === undefined) return 'justified';
  return accepted ? 'accepted' : 'rejected';
}
