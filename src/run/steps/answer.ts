import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Event } from '../../core/format/events.js';
import type { Answer } from '../../core/format/records.js';
import type { ReviewFinding } from '../../core/format/results.js';
import { automaticAnswer } from '../../core/policy/review-findings.js';
import { reviewQuestion } from '../../core/policy/stops.js';
import { startedTask } from '../../core/state/queries.js';
import type { Review } from '../../core/state/state.js';
import { readReviewTicks, type Ticks, writeReviewDocument } from '../../store/reviews/document.js';
import { PilotError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import type { Context } from '../context.js';

/** Chooses an option for each finding: the person's tick if there is one, else the recommended one where that may do. */
export async function answer(task: string, context: Context): Promise<Event[]> {
  const review = startedTask(context.state(), task).work.reviews.at(-1);
  if (review === undefined) throw new Error(`Task ${task} has no review to answer.`);
  const { findings } = review.result;
  const ticks = findings.every(automaticAnswer) ? [] : await readTicks(task, review, context);
  const answers = findings.map((finding, index) => answerTo(finding, ticks[index]));
  if (answers.every((each) => each !== null)) return [{ type: 'review_answered', task, answers }];
  const open = findings.filter((_, index) => answers[index] === null);
  const stop = reviewQuestion(task, review, open);
  const recommended = findings.map(
    (finding, index) => answers[index] ?? automaticAnswer({ ...finding, needs_human: false }),
  );
  if (!context.state().mode.keepGoing || !recommended.every((each) => each !== null))
    return [{ type: 'stopped', stop }];
  return [
    { type: 'carried', stop },
    { type: 'review_answered', task, answers: recommended },
  ];
}

function answerTo(finding: ReviewFinding, ticks: Ticks | undefined): Answer | null {
  const automatic = automaticAnswer(finding);
  const chosen = ticks?.chosen.filter((position) => position < finding.options.length) ?? [];
  const reply = ticks?.reply ?? '';
  const isUntouched = reply === '' && (chosen.length === 0 || isDeepStrictEqual(chosen, automatic?.chosen));
  return isUntouched ? automatic : { chosen, reply, byPerson: true };
}

async function readTicks(task: string, review: Review, context: Context): Promise<Ticks[]> {
  const { repository } = context;
  const { result, document, number, role } = review;
  const text = await readText(join(repository.root, document));
  if (text === null) {
    const state = context.state();
    const subject = { task: startedTask(state, task).plan, number, role, language: state.inputs.language };
    await repository.writeOwnFile(document, writeReviewDocument(result, subject));
    return [];
  }
  const ticks = readReviewTicks(text);
  if (ticks.length === result.findings.length) return ticks;
  throw new PilotError(
    `${document} has ${ticks.length} lists of options where pilot wrote ${result.findings.length}, so its ticks cannot be matched to findings.`,
    'Undo that edit, or delete the file to have it written again.',
  );
}
