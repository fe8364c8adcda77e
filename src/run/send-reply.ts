import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ticks } from '../core/format/records.js';
import type { Message } from '../core/format/replies.js';
import { effectOf } from '../core/policy/replies/effects.js';
import { afterReplies, type ReplyStatus, statusesOf } from '../core/policy/replies/queued.js';
import type { RunState } from '../core/state/state.js';
import type { Repository } from '../git/repository.js';
import { openReviews } from '../report/questions.js';
import { Inbox } from '../store/inbox.js';
import { type LiveRun, lookAt } from '../store/live-run.js';
import { PilotError } from '../support/errors.js';
import { tickInPlace } from './steps/ticks.js';

/** A live run mostly takes a reply in a fraction of this. During a step about the whole plan, it stays queued for longer. */
const PATIENCE_MS = 2000;

/**
 * How `pilot answer` and the page reply to a run, be it live or not. Even a reply that must be refused goes through the inbox, so
 * that the journal keeps its text.
 */
export async function sendReply(
  repository: Repository,
  { run, state, queued }: LiveRun,
  given: Message,
  id: string = randomUUID(),
): Promise<ReplyStatus> {
  const ahead = afterReplies(state, queued);
  const message = await withReviewFile(given, repository, ahead);
  if (!ahead.replies.some((reply) => reply.id === id)) {
    const effect = effectOf(message, ahead);
    const events = typeof effect === 'string' ? [] : effect;
    for (const event of events) if (event.type === 'ticks_seen') await tickOwnTask(event.tasks, repository, ahead);
    new Inbox(run.record).send({ id, message });
    for (const event of events)
      if (event.type === 'review_ticked')
        await (await openReviews(repository, ahead)).find(({ task }) => task === event.task)?.save(event.ticks);
  }
  for (const end = Date.now() + PATIENCE_MS; ; await sleep(50)) {
    const now = await lookAt(run);
    const found = now === null ? undefined : statusesOf(now.state, now.queued).find((reply) => reply.id === id);
    const status = found ?? { id, message, status: 'queued', reason: null };
    if (status.status !== 'queued' || !now?.isRunning || Date.now() >= end) return status;
  }
}

/** What the person has ticked or written in the review's file counts wherever the answer is silent. */
async function withReviewFile(message: Message, repository: Repository, state: RunState): Promise<Message> {
  if (message.kind !== 'answer') return message;
  const review = (await openReviews(repository, state)).find(({ stop }) => stop === message.stop);
  if (review === undefined) return message;
  const isSaid = ({ chosen, reply }: Ticks): boolean => chosen.length > 0 || reply !== '';
  return {
    ...message,
    ticks: review.ticks.map((inFile, index) => [message.ticks[index] ?? []].flat().find(isSaid) ?? inFile),
  };
}

/** The next run would take an open box for the person's second thoughts. */
async function tickOwnTask(tasks: readonly { id: string }[], repository: Repository, state: RunState): Promise<void> {
  const ids = tasks.map(({ id }) => id);
  if (await tickInPlace(repository, state, ids, true)) return;
  throw new PilotError(
    `pilot cannot tick ${ids.join(', ')} in ${state.planPath}, since that file is gone, has changed or is on another branch.`,
    'Tick the box yourself.',
  );
}
