import type { ReviewVerdict } from '../format/results.js';

/** Review 1 goes to the first reviewer, and so on round the list. */
export function reviewerFor(reviewers: readonly string[], number: number): string {
  const reviewer = reviewers[(number - 1) % reviewers.length];
  if (reviewer === undefined) throw new Error('There are no reviewers.');
  return reviewer;
}

/** What follows once a task's newest work is committed and its last review has been acted on. */
export function afterReviews(
  lastVerdict: ReviewVerdict | undefined,
  count: number,
  maxReviews: number,
): 'review' | 'finish' | 'limit' {
  if (lastVerdict === undefined) return 'review';
  if (lastVerdict !== 'request_changes') return 'finish';
  return count < maxReviews ? 'review' : 'limit';
}
