import type { ReviewFinding, ReviewResult } from '../format/results.js';
import type { RunState } from './state.js';
import { stackSubject } from './versions.js';

/** What the final review found in the stack as it now is. An unmet criterion counts, beside any other finding. */
export function finalFindings(state: RunState): ReviewFinding[] {
  const review = state.stackReview;
  if (review === null || review.subject !== stackSubject(state)) return [];
  const all = [...review.result.findings, ...unmetCriteria(review.result, review.criteria)];
  return [...new Map(all.map((finding) => [finding.title, finding])).values()];
}

export function unmetCriteria(result: ReviewResult, criteria: readonly string[]): ReviewFinding[] {
  return result.criteria
    .filter(({ met }) => !met)
    .map(({ number, evidence }) => plainFinding(`Not met: ${criteria[number - 1] ?? number}`, evidence));
}

export function plainFinding(title: string, detail: string): ReviewFinding {
  return { title, path: '', line: null, detail, needs_human: false, repeats: false, options: [] };
}
