import type { ReviewFinding } from '../format/results.js';
import type { RunState } from './state.js';
import { stackSubject } from './versions.js';

/** What the final review found in the stack as it now is. An unmet criterion counts, beside any other finding. */
export function finalFindings(state: RunState): Pick<ReviewFinding, 'title' | 'detail' | 'path' | 'line'>[] {
  const review = state.stackReview;
  if (review === null || review.subject !== stackSubject(state)) return [];
  const unmet = review.result.criteria
    .filter(({ met }) => !met)
    .map(({ number, evidence }) => ({
      title: `Not met: ${review.criteria[number - 1] ?? number}`,
      detail: evidence,
      path: '',
      line: null,
    }));
  return [...new Map([...review.result.findings, ...unmet].map((finding) => [finding.title, finding])).values()];
}
