import type { Message, Reply } from '../../format/replies.js';
import { fold } from '../../state/fold.js';
import type { RunState } from '../../state/state.js';
import { noLongerWaits } from './at-stops.js';
import { eventsForReply } from './effects.js';

const QUEUED_ALREADY = 'Another reply to this stop is queued. To change it, take it back in `pilot report`.';

/** Where one of the person's replies stands. */
export interface ReplyStatus {
  id: string;
  message: Message;
  status: 'queued' | 'taken' | 'refused';
  /** Why it is refused. */
  reason: string | null;
}

/** The state as it will be once a run has dealt with the replies that are still in the inbox. */
export function afterReplies(state: RunState, queued: readonly Reply[]): RunState {
  return queued.reduce(
    (each, reply) =>
      eventsForReply(reply, each).reduce((next, event) => fold(next, { ...event, at: state.updatedAt }), each),
    state,
  );
}

/** Oldest first. One in the inbox that a run is bound to refuse counts as refused already. */
export function statusesOf(state: RunState, queued: readonly Reply[]): ReplyStatus[] {
  return afterReplies(state, queued).replies.flatMap(({ id, message, refusal }, index) => {
    const status = refusal !== null ? 'refused' : index < state.replies.length ? 'taken' : 'queued';
    if (message === null) return [];
    const isSecond =
      message.kind === 'answer' &&
      state.stops[message.stop]?.clearedAt === null &&
      refusal === noLongerWaits(message.stop);
    return { id, message, status, reason: isSecond ? QUEUED_ALREADY : refusal };
  });
}

/** All that the person typed in a reply. */
export function wordsOf(message: Message): string[] {
  const own = 'note' in message ? message.note : 'text' in message ? message.text : '';
  return [own, ...('ticks' in message ? message.ticks.map(({ reply }) => reply) : [])].filter((text) => text !== '');
}

/** Such as "Your answer to 1-2". */
export function describeReply(message: Message, { stops, carried }: RunState): string {
  if (message.kind === 'confirm') return `Your yes for ${carried[message.carried]?.task}`;
  if (message.kind === 'amend') return `Your amendment to ${message.task}`;
  if (message.kind === 'redo' || message.kind === 'drop') return `Your ${message.kind} of ${message.task}`;
  if (!('stop' in message) || typeof message.stop !== 'number') return 'Your reply';
  const subject = stops[message.stop]?.task ?? 'the run';
  if (message.kind !== 'answer') return `Your reply to ${subject}`;
  if (message.allow.length > 0) return `Your waiver of ${message.allow.join(', ')} in ${subject}`;
  if (message.approve) return `Your yes for ${subject}`;
  const isAnswer =
    wordsOf(message).length > 0 || ['escalated', 'review_question'].includes(stops[message.stop]?.reason ?? '');
  return isAnswer ? `Your answer to ${subject}` : `Your retry of ${subject}`;
}
