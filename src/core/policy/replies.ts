import { digest } from '../../support/digest.js';
import type { Event } from '../format/events.js';
import type { Inputs, Stop } from '../format/records.js';
import type { Message, Reply } from '../format/replies.js';
import { findTask, openCarried, openStop } from '../state/queries.js';
import { spentUsd } from '../state/spend.js';
import type { RunState, StopRecord } from '../state/state.js';
import { lastReport, standingReport, verdictOn } from '../state/versions.js';

/** The events that a message means, or the reason why it cannot be taken. */
export type Effect = Event[] | string;

type MessageOf<Kind extends Message['kind']> = Message & { kind: Kind };

/** What the journal gets for a reply, all of it or none. A reply that it knows already gets nothing. */
export function eventsForReply({ id, message }: Reply, state: RunState): Event[] {
  if (state.replies.includes(id)) return [];
  const effect = effectOf(message, state);
  if (typeof effect === 'string') return [{ type: 'reply_refused', id, message, reason: effect }];
  return [{ type: 'reply_taken', id, count: effect.length }, ...effect];
}

export function effectOf(message: Message, state: RunState): Effect {
  switch (message.kind) {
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
      return requestRestack(message, state);
    case 'verdict':
      return takeVerdict(message, state);
  }
}

/** Names the person's files as the run has accepted them. */
export function inputsVersion({ planText, configText, prompts, documents }: Inputs): string {
  return digest([planText, configText, prompts, documents]);
}

export function isAboutEdits({ reason }: Stop): boolean {
  return reason === 'plan_changed' || reason === 'config_changed';
}

/** The task whose agent a note at this stop is for. Null means whichever agent comes next. */
export function readerAt({ task, reason }: Stop): string | null {
  return reason === 'human_task' ? null : task;
}

function atOpenStop(index: number, { stops }: RunState, effect: (stop: StopRecord) => Event[]): Effect {
  const stop = stops[index];
  return stop?.clearedAt === null ? effect(stop) : `Stop ${index + 1} no longer waits for you.`;
}

/** Approving a spent budget grants as much again. */
function resume({ task, reason }: Stop, approved: boolean, state: RunState): Event[] {
  const renewal: Event[] =
    approved && reason === 'budget' ? [{ type: 'budget_renewed', spentUsd: spentUsd(state) }] : [];
  return [...renewal, { type: 'stop_cleared', task, approved }];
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

function requestRestack({ kind, task, redos, note }: MessageOf<'redo' | 'drop'>, state: RunState): Effect {
  const { earlier, parts = [] } = findTask(state, task) ?? {};
  const isAsSeen = state.stack.includes(parts.at(-1)?.id ?? task) && earlier?.length === redos;
  if (!isAsSeen) return `The work on task ${task} that you saw is no longer on the stack.`;
  if (state.restackRequests.some((request) => request.task === task))
    return `Task ${task} is already leaving the stack.`;
  return [{ type: 'restack_requested', request: { kind, task, note } }];
}

/** A verdict is taken once it is complete, or once other work has overtaken its report. */
function takeVerdict({ version, items, comment }: MessageOf<'verdict'>, state: RunState): Effect {
  const isLatest = lastReport(state)?.version === version;
  if (!isLatest || verdictOn(state, version) !== undefined) return `Report ${version} no longer waits for a verdict.`;
  const verdict = (outcome: 'verified' | 'feedback' | 'more_work'): Event[] => [
    { type: 'verdict_taken', verdict: { version, items, comment, outcome } },
  ];
  if (standingReport(state) === undefined || state.restackRequests.length > 0) return verdict('more_work');
  if (items.some(({ status }) => status === '')) return `Some items of report ${version} have no answer yet.`;
  if (items.some(({ status }) => status === 'ng') || comment.trim() !== '') return verdict('feedback');
  return openCarried(state).length === 0 ? verdict('verified') : 'What the run went past still needs your yes.';
}
