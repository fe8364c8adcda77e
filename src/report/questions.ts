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

/** A finding that waits for the person. Its answer lives in the review document, where they may also tick by hand. */
export interface Question {
  /** The stop's position among all stops. */
  stop: number;
  /** Follows `choice:` and `reply:` in the names of its fields. */
  key: string;
  finding: ReviewFinding;
  ticks: Ticks;
}

interface OpenReview {
  questions: Question[];
  save(): Promise<void>;
}

export async function readQuestions(repository: Repository, state: RunState): Promise<Question[]> {
  return (await openReviews(repository, state)).flatMap(({ questions }) => questions);
}

export async function saveChoices(repository: Repository, state: RunState, form: URLSearchParams): Promise<void> {
  for (const { questions, save } of await openReviews(repository, state)) {
    const before = JSON.stringify(questions);
    for (const { key, finding, ticks } of questions) {
      const chosen = finding.options.findIndex((_, position) => String(position) === form.get(`choice:${key}`));
      if (chosen !== -1) ticks.chosen = [chosen];
      ticks.reply = form.get(`reply:${key}`) ?? ticks.reply;
    }
    if (JSON.stringify(questions) !== before) await save();
  }
}

async function openReviews(repository: Repository, state: RunState): Promise<OpenReview[]> {
  const open: OpenReview[] = [];
  for (const [stop, { task, reason, clearedAt }] of state.stops.entries()) {
    if (task === null || reason !== 'review_question' || clearedAt !== null) continue;
    const { plan, work } = startedTask(state, task);
    const review = work.reviews.at(-1);
    if (review === undefined) continue;
    const { result, document } = review;
    const read = readReviewTicks((await readText(join(repository.root, document))) ?? '', document);
    const entries = result.findings.map((finding, index) => {
      const written = read.length === result.findings.length ? read[index] : undefined;
      const ticks = written ?? { chosen: automaticAnswer(finding)?.chosen ?? [], reply: '' };
      return { stop, key: `${task}:${review.number}:${index}`, finding, ticks };
    });
    const subject = { ...review, task: plan, language: state.inputs.language };
    open.push({
      questions: entries.filter(({ finding }) => automaticAnswer(finding) === null),
      save: () =>
        writeOwnFile(
          repository,
          document,
          writeReviewDocument(
            result,
            subject,
            entries.map(({ ticks }) => ticks),
          ),
        ),
    });
  }
  return open;
}
