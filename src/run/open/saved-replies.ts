import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../config/config.js';
import type { Inputs, Ticks } from '../../core/format/records.js';
import type { Message } from '../../core/format/replies.js';
import { effectOf } from '../../core/policy/replies/effects.js';
import { answersTo } from '../../core/policy/review-findings.js';
import { findTask, isStarted, type StartedTask } from '../../core/state/queries.js';
import type { Review, RunState } from '../../core/state/state.js';
import { standingReport } from '../../core/state/versions.js';
import { writeOwnFile } from '../../git/own-files.js';
import type { Repository } from '../../git/repository.js';
import { checklistOf } from '../../report/checklist.js';
import { messagesInFields, readReplies, readVerification } from '../../store/page-answers.js';
import { readReviewTicks, writeReviewDocument } from '../../store/reviews/document.js';
import type { FoundRun } from '../../store/runs.js';
import { PilotError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import { untickedIn } from './plan-edits.js';

// What the person has said in files, as messages for the inbox. Each file stays theirs to edit until a run collects it.

/** From the fields that were posted to the page, and from the review files. */
export async function savedAnswers(repository: Repository, { run, state }: FoundRun): Promise<Message[]> {
  const reviews = await Promise.all(
    state.tasks.filter(isStarted).map((task) => fromReviewFile(task, state, repository)),
  );
  return [...messagesInFields(await readReplies(run), state), ...reviews.flat()];
}

/** From the plan's boxes. Approving an edited plan takes its ticks along, and an unticked task is done again. */
export function savedBoxes(live: Inputs, isEdited: boolean, others: readonly Message[], state: RunState): Message[] {
  const redos = untickedIn(state, live)
    .filter((task) => !others.some((each) => 'redos' in each && each.task === task))
    .map((task): Message => ({ kind: 'redo', task, redos: findTask(state, task)?.earlier.length ?? 0, note: '' }));
  return [...(isEdited ? [] : ticksIn(live, state)), ...redos];
}

/** The verdict on the report that stood in `before`, if it can be taken in `state`. */
export async function savedVerdict(
  root: string,
  config: Config,
  before: RunState,
  state: RunState,
): Promise<Message[]> {
  const version = standingReport(before)?.version;
  const answers = version === undefined ? null : await readVerification(root, config, before, version);
  if (version === undefined || answers === null) return [];
  const items = checklistOf(before, config, version).map(({ id, number, title, subject, confirmed }) => {
    const { status = '', comment = '' } = answers.items[id] ?? {};
    return { id, number, title, subject, status: status === '' && confirmed ? 'ok' : status, comment } as const;
  });
  const message: Message = { kind: 'verdict', version, items, comment: answers.comment };
  // One that is half done is still being written, and needs no refusal.
  return typeof effectOf(message, state) === 'string' ? [] : [message];
}

export function ticksIn(live: Pick<Inputs, 'tasks'>, { inputs, tasks }: RunState): Message[] {
  const known = new Map(inputs.tasks.map((task) => [task.id, task]));
  const started = new Set(tasks.filter(isStarted).map(({ plan }) => plan.id));
  return live.tasks.flatMap((now): Message[] => {
    const before = known.get(now.id);
    // A task keeps the criteria that it was started with.
    const task = before !== undefined && started.has(now.id) ? { ...before, done: now.done } : now;
    return before === undefined || isDeepStrictEqual(task, before) ? [] : [{ kind: 'tick', task }];
  });
}

async function fromReviewFile(task: StartedTask, state: RunState, repository: Repository): Promise<Message[]> {
  const review = task.work.reviews.at(-1);
  if (review?.answers !== null || !answersTo(review.result.findings, review.ticks).includes(null)) return [];
  const read = await readTicks(task, review, state, repository).then(
    (ticks) => ({ ticks, problem: null }),
    (error) =>
      error instanceof PilotError ? { ticks: [], problem: `${error.message} ${error.cure}` } : Promise.reject(error),
  );
  const isKnown = isDeepStrictEqual(read, { ticks: review.ticks, problem: review.problem });
  return isKnown ? [] : [{ kind: 'answer_review', task: task.plan.id, review: review.number, ...read }];
}

/** A file that is gone is written again. */
async function readTicks(
  { plan }: StartedTask,
  review: Review,
  state: RunState,
  repository: Repository,
): Promise<Ticks[]> {
  const { result, document, number, role } = review;
  const text = await readText(join(repository.root, document));
  if (text === null) {
    const subject = { task: plan, number, role, language: state.inputs.language };
    await writeOwnFile(repository, document, writeReviewDocument(result, subject));
    return [];
  }
  const ticks = readReviewTicks(text, document);
  if (ticks.length === result.findings.length) return ticks;
  throw new PilotError(
    `${document} has ${ticks.length} lists of options where pilot wrote ${result.findings.length}, so its ticks cannot be matched to findings.`,
    'Undo that edit, or delete the file to have it written again.',
  );
}
