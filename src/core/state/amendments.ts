import type { Amendment } from '../format/records.js';
import type { AmendmentRecord, TaskWork } from './state.js';

export function openAmendments({ amendments }: TaskWork): AmendmentRecord[] {
  return amendments.filter(({ outcome }) => outcome === null);
}

export function withAmendments(work: TaskWork, asked: readonly Amendment[]): TaskWork {
  if (asked.length === 0) return work;
  const added = asked.map(({ note, sources }) => ({ note, sources, attempts: work.attempts.length, outcome: null }));
  return { ...work, amendments: [...work.amendments, ...added] };
}

/** At a commit, or at a gate that passed with nothing to commit: settles those that an agent has worked on. */
export function withAmendmentsMade({ amendments, attempts }: TaskWork, hasChanged: boolean): AmendmentRecord[] {
  return amendments.map((amendment) => {
    const { outcome } =
      attempts
        .slice(amendment.attempts)
        .findLast((each) => each.step === 'amend' && each.outcome?.kind === 'worked' && !each.isDiscarded) ?? {};
    if (amendment.outcome !== null || outcome?.kind !== 'worked') return amendment;
    const { summary, no_change_reason } = outcome.result;
    const said = [...(hasChanged || no_change_reason.trim() === '' ? [summary] : []), no_change_reason]
      .join(' ')
      .trim();
    return { ...amendment, outcome: { hasChanged, said } };
  });
}
