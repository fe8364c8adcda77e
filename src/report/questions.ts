import { join } from 'node:path';
import type { Ticks } from '../core/format/records.js';
import type { ReviewFinding } from '../core/format/results.js';
import { automaticAnswer } from '../core/policy/review-findings.js';
import { startedTask } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { writeOwnFile } from '../git/own-files.js';
import type { Repository } from '../git/repository.js';
import { readReviewTicks, writeReviewDocument } from '../store/reviews/document.js';
import { readText } from '../support/files.js';

/** A review that waits for the person, with what its document says. They may tick and write there by hand. */
export interface OpenReview {
  /** The stop's position among all stops. */
  stop: number;
  task: string;
  /** One for each finding. */
  ticks: Ticks[];
  questions: Question[];
  save(ticks: readonly Ticks[]): Promise<void>;
}

/** A finding that only the person can answer. */
export interface Question {
  /** Its position among the review's findings. */
  index: number;
  /** Follows `choice:` and `reply:` in the names of its fields. */
  key: string;
  finding: ReviewFinding;
}

export async function openReviews(repository: Repository, state: RunState): Promise<OpenReview[]> {
  const open: OpenReview[] = [];
  for (const [stop, { task, reason, clearedAt }] of state.stops.entries()) {
    if (task === null || reason !== 'review_question' || clearedAt !== null) continue;
    const { plan, work } = startedTask(state, task);
    const review = work.reviews.at(-1);
    if (review === undefined) continue;
    const { result, document } = review;
    const read = readReviewTicks((await readText(join(repository.root, document))) ?? '', document);
    const untouched = result.findings.map((finding) => ({ chosen: automaticAnswer(finding)?.chosen ?? [], reply: '' }));
    const subject = { ...review, task: plan, language: state.inputs.language };
    open.push({
      stop,
      task,
      ticks: read.length === result.findings.length ? read : untouched,
      questions: result.findings.flatMap((finding, index) =>
        automaticAnswer(finding) === null ? { index, key: `${task}:${review.number}:${index}`, finding } : [],
      ),
      save: (ticks) => writeOwnFile(repository, document, writeReviewDocument(result, subject, ticks)),
    });
  }
  return open;
}
