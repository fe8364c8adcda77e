import { z } from 'zod';
import type { Ticks } from '../../core/format/records.js';
import type { Message } from '../../core/format/replies.js';
import { answerTo } from '../../core/policy/replies/at-stops.js';
import { stopNamed } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';

const count = z
  .string()
  .regex(/^\d{1,9}$/)
  .transform(Number);

/** What a button of the page sends. */
export const replyFormSchema = z.object({
  do: z.union([
    z.enum(['answer', 'retry', 'approve', 'confirm', 'redo', 'drop', 'amend', 'pause', 'resume', 'end', 'withdraw']),
    z.templateLiteral(['waive:', z.string()]),
  ]),
  /** When the run that the person saw began. */
  run: z.string(),
  seen: count.default(0),
  stop: z.string().optional(),
  task: z.string().optional(),
  redos: count.optional(),
  reply: z.string().default(''),
  note: z.string().default('').transform(orNothing),
});
export type ReplyForm = z.infer<typeof replyFormSchema>;

/** The message that a form means, or what it lacks. Whether the run still waits for that is for the inbox to say. */
export function messageInForm(form: ReplyForm, fields: URLSearchParams, state: RunState): Message | string {
  const { do: action, note, redos } = form;
  const stop = stopNamed(form.stop ?? '', state);
  if (form.stop !== undefined && stop === undefined) return `This run has no stop ${form.stop}.`;
  const index = stop === undefined ? -1 : state.stops.indexOf(stop);
  if (action === 'redo' || action === 'drop' || action === 'amend') {
    const task = stop === undefined ? form.task : stop.task;
    if (!task || redos === undefined) return 'Name a task, and how often it has been redone.';
    if (action === 'amend' && note === '') return 'Say what to change.';
    return { kind: action, task, redos, note, ...(index !== -1 && { stop: index }) };
  }
  if (stop === undefined) return 'Name a stop.';
  if (index === -1) {
    if (action !== 'confirm') return 'The run went past this, so it only takes a yes, a redo or a drop.';
    return note === ''
      ? { kind: 'confirm', carried: state.carried.indexOf(stop) }
      : 'No agent would read a note with a yes. Clear it, or have the task done again.';
  }
  if (action.startsWith('waive:'))
    return answerTo(index, { note, allow: [action.slice('waive:'.length)], onlyWaives: true });
  if (action === 'answer' && stop.reason !== 'review_question' && note === '')
    return 'Write your words for the agent first.';
  return answerTo(index, { note, approve: action === 'approve', ticks: ticksIn(fields) });
}

/** By position among the review's findings, which ends each field's name. */
function ticksIn(fields: URLSearchParams): Ticks[] {
  const ticks: Ticks[] = [];
  for (const [name, value] of fields) {
    const [, part, position] = /^(choice|reply):.+:(\d{1,3})$/.exec(name) ?? [];
    if (position === undefined) continue;
    const own = ticks[Number(position)] ?? { chosen: [], reply: '' };
    ticks[Number(position)] =
      part === 'reply'
        ? { ...own, reply: orNothing(value) }
        : { ...own, chosen: /^\d{1,3}$/.test(value) ? [Number(value)] : [] };
  }
  return Array.from(ticks, (each) => each ?? { chosen: [], reply: '' });
}

/** What the person typed, by the name of its field. */
export function typedIn(fields: URLSearchParams): [string, string][] {
  return [...fields].filter(
    ([name, value]) => value !== '' && /^(?:note|overall|(?:note|reply|why|comment|status|fate):.*)$/s.test(name),
  );
}

function orNothing(text: string): string {
  return text.trim() === '' ? '' : text;
}
