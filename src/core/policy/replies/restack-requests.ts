import type { MessageOf } from '../../format/replies.js';
import { openAmendments } from '../../state/amendments.js';
import { findTask, isOpen } from '../../state/queries.js';
import type { RunState } from '../../state/state.js';
import { type Effect, noLongerWaits } from './at-stops.js';

/** A redo, a drop or an amendment. The next `restack` step carries it out. */
export function requestRestack(message: MessageOf<'redo' | 'drop' | 'amend'>, state: RunState): Effect {
  const { kind, note, stop } = message;
  const seen = findTask(state, message.task);
  // The last part of a split task stands for all of it.
  const top = seen?.parts.at(-1)?.id ?? message.task;
  const task = kind === 'amend' ? top : message.task;
  if (seen?.joinedTo && seen.parts.length === 0)
    return `Task ${task} was done as part of ${seen.joinedTo}, which stands for both.`;
  if (stop !== undefined && state.stops[stop]?.clearedAt !== null) return noLongerWaits(stop);
  const isStanding = [...state.stack, ...state.queue].includes(top) && Boolean(findTask(state, top)?.work);
  const isStopped = stop !== undefined && state.stops[stop]?.task === task;
  const fits = {
    amend: isStanding,
    redo: isStanding || isStopped || seen?.dropped === 'by_command',
    drop: isStanding || isStopped || (seen?.work === null && !seen.dropped),
  };
  const isUnderWay = seen !== undefined && isOpen(seen) && seen.work !== null && seen.earlier.length === message.redos;
  if (!fits[kind] && isUnderWay) return `Task ${task} is unfinished. Wait until it ends, or give it up at its stop.`;
  if (kind === 'drop' && seen?.dropped) return `Task ${task} is dropped already.`;
  if (!fits[kind] || seen?.earlier.length !== message.redos)
    return `The work on task ${task} that you saw is no longer on the stack.`;

  const asked = state.restackRequests.filter((request) => request.task === task);
  if (asked.some((request) => request.kind !== 'amend')) return `Task ${task} is already leaving the stack.`;
  if (kind === 'amend' && note.trim() === '') return 'An amendment needs a note that says what to change.';
  const work = findTask(state, task)?.work;
  if (kind === 'amend' && [...asked, ...(work ? openAmendments(work) : [])].some((each) => each.note === note))
    return `That amendment to ${task} has been asked for already.`;
  return [{ type: 'restack_requested', request: { kind, task, note } }];
}
