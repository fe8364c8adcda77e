import { digest } from '../../../support/digest.js';
import type { Event } from '../../format/events.js';
import type { Inputs } from '../../format/records.js';
import type { Message, MessageOf, Reply } from '../../format/replies.js';
import { findTask, openStop } from '../../state/queries.js';
import type { RunState } from '../../state/state.js';
import { answerStop, atOpenStop, type Effect, isAboutEdits, readerAt, resume } from './at-stops.js';
import { requestRestack } from './restack-requests.js';
import { takeVerdict } from './verdict.js';

/** The kinds that the page lists once they are taken. The others come from files and flags, and can be large. */
const LISTED: Message['kind'][] = ['answer', 'confirm', 'redo', 'drop', 'amend'];

/** What the journal gets for a reply, all of it or none. A reply that it knows already gets nothing. */
export function eventsForReply({ id, message }: Reply, state: RunState): Event[] {
  if (state.replies.some((each) => each.id === id)) return [];
  const effect = effectOf(message, state);
  if (typeof effect === 'string') return [{ type: 'reply_refused', id, message, reason: effect }];
  return [
    { type: 'reply_taken', id, count: effect.length, ...(LISTED.includes(message.kind) && { message }) },
    ...effect,
  ];
}

export function effectOf(message: Message, state: RunState): Effect {
  switch (message.kind) {
    case 'answer':
      return atOpenStop(message.stop, state, (stop) => answerStop(message, stop, state));
    case 'resume':
      return atOpenStop(message.stop, state, (stop) => resume(stop, message.approve, state));
    case 'note':
      return note(message, state);
    case 'waive':
      return findTask(state, message.task)?.work
        ? [{ type: 'finding_waived', task: message.task, finding: message.finding }]
        : `Task ${message.task} has no work whose finding could be waived.`;
    case 'confirm':
      return state.carried[message.carried]?.clearedAt === null
        ? [{ type: 'carried_cleared', index: message.carried }]
        : `Stop c${message.carried + 1} no longer waits for you.`;
    case 'approve_edits':
      return approveEdits(message, state);
    case 'tick':
      return state.inputs.tasks.some(({ id }) => id === message.task.id)
        ? [{ type: 'ticks_seen', tasks: [message.task] }]
        : `The plan has no task ${message.task.id}.`;
    case 'answer_review':
      return answerReview(message, state);
    case 'redo':
    case 'drop':
    case 'amend':
      return requestRestack(message, state);
    case 'verdict':
      return takeVerdict(message, state);
  }
}

/** Names the person's files as the run has accepted them. */
export function inputsVersion({ planText, configText, prompts, documents }: Inputs): string {
  return digest([planText, configText, prompts, documents]);
}

function note({ stop, text }: MessageOf<'note'>, state: RunState): Effect {
  if (stop === null) return [{ type: 'note_left', task: null, note: text }];
  return atOpenStop(stop, state, (open) => [{ type: 'note_left', task: readerAt(open), note: text }]);
}

function approveEdits({ replaces, inputs }: MessageOf<'approve_edits'>, state: RunState): Effect {
  if (replaces !== inputsVersion(state.inputs)) return 'Other edits have been approved since.';
  const stop = openStop(state, null);
  return [{ type: 'inputs_approved', inputs }, ...(stop && isAboutEdits(stop) ? resume(stop, true, state) : [])];
}

function answerReview(message: MessageOf<'answer_review'>, state: RunState): Effect {
  const { task, ticks, problem } = message;
  const review = findTask(state, task)?.work?.reviews.at(-1);
  if (review?.number === message.review && review.answers === null) {
    return [{ type: 'review_ticked', task, ticks, problem }];
  }
  return `Review ${message.review} of task ${task} no longer waits for answers.`;
}
