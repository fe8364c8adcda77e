import type { StackReview } from '../format/records.js';
import type { ReviewFinding, ReviewResult } from '../format/results.js';
import { isFinished } from './queries.js';
import type { Origin, RunState, TaskState } from './state.js';
import { finalReviewSubject } from './versions.js';

export type MendTask = TaskState & { origin: Origin & { kind: 'mend' } };

/** Null unless it saw the stack as that now is. */
export function finalReviewOf(state: RunState): StackReview | null {
  return state.stackReview?.subject === finalReviewSubject(state) ? state.stackReview : null;
}

/** The task that was made for the last final review's findings. */
export function mendOf({ tasks, stackReview }: RunState): MendTask | undefined {
  return tasks.find(
    (task): task is MendTask => task.origin?.kind === 'mend' && task.origin.subject === stackReview?.subject,
  );
}

/** What the final review found, and no mend has settled. An unmet criterion counts, beside any other finding. */
export function finalFindings(state: RunState): ReviewFinding[] {
  const review = finalReviewOf(state);
  if (review === null) return [];
  const mend = mendOf(state);
  const mended = mend !== undefined && isFinished(mend) ? mend.origin.findings : [];
  const all = [...review.result.findings, ...unmetCriteria(review.result, review.criteria)];
  const open = all.filter(({ title }) => !mended.some((finding) => finding.title === title));
  return [...new Map(open.map((finding) => [finding.title, finding])).values()];
}

export function unmetCriteria(result: ReviewResult, criteria: readonly string[]): ReviewFinding[] {
  return result.criteria
    .filter(({ met }) => !met)
    .map(({ number, evidence }) => plainFinding(`Not met: ${criteria[number - 1] ?? number}`, evidence));
}

export function plainFinding(title: string, detail: string): ReviewFinding {
  return { title, path: '', line: null, detail, needs_human: false, repeats: false, options: [] };
}
