import type { Event } from '../../format/events.js';
import type { GateFinding } from '../../format/findings.js';
import type { Stop, Ticks } from '../../format/records.js';
import type { MessageOf } from '../../format/replies.js';
import { refersTo, trackedFindings, withStatus } from '../../state/finding-status.js';
import { findTask } from '../../state/queries.js';
import { spentUsd } from '../../state/spend.js';
import type { Review, RunState, StopRecord, TaskWork } from '../../state/state.js';
import { answersTo, automaticAnswer, recommendedAnswer } from '../review-findings.js';

// What the person's word does to an open stop.

/** The events that a message means, or the reason why it cannot be taken. */
export type Effect = Event[] | string;

type Answer = MessageOf<'answer'>;

/** An answer that says nothing but these parts. With none, the stop's step is tried again. */
export function answerTo(stop: number, parts: Partial<Answer> = {}): Answer {
  return { kind: 'answer', stop, note: '', allow: [], approve: false, ticks: [], onlyWaives: false, ...parts };
}

export function answerStop(answer: Answer, stop: StopRecord, state: RunState): Effect {
  const { task, reason } = stop;
  const work = findTask(state, task)?.work ?? null;
  const open = work === null ? [] : waivableIn(work);
  const known = [...open, ...(work?.waived ?? [])];
  const unknown = answer.allow.find((id) => !known.some((each) => refersTo({ finding: id }, each)));
  if (unknown !== undefined) return `The gate has no open finding ${unknown} at this stop.`;
  const review = work?.reviews.at(-1);
  if (reason === 'review_question' && task !== null && review) return answerQuestions(answer, task, review);

  const waived = open.filter((each) => answer.allow.some((id) => refersTo({ finding: id }, each)));
  const said: Event[] = [
    ...(answer.note === '' ? [] : [{ type: 'note_left', task: readerAt(stop), note: answer.note } as const]),
    ...waived.map((finding) => ({ type: 'finding_waived', task: task ?? '', finding }) as const),
  ];
  const isLeft = ({ id }: GateFinding): boolean => open.some((each) => each.id === id && !waived.includes(each));
  if (answer.onlyWaives && stop.findings.some(isLeft)) return said;
  if (answer.approve && isAboutEdits(stop)) return [...said, { type: 'edits_confirmed', evidence: stop.evidence }];
  if (reason !== 'human_task') return [...said, ...resume(stop, answer.approve, state)];
  const planned = state.inputs.tasks.find(({ id }) => id === task);
  if (!answer.approve || planned === undefined) return `Task ${task} is yours. Once it is done, say so with -approve.`;
  return [...said, { type: 'ticks_seen', tasks: [{ ...planned, done: true }] }, ...resume(stop, true, state)];
}

/** A note goes with each question, and a bare yes takes what the reviewer recommends. */
function answerQuestions({ ticks: given, note, approve }: Answer, task: string, review: Review): Effect {
  const { findings } = review.result;
  const ticks = findings.map((finding, index): Ticks => {
    const { chosen = [], reply = '' } = given[index] ?? {};
    if (automaticAnswer(finding) !== null) return { chosen, reply };
    const recommended = approve ? recommendedAnswer(finding)?.chosen : [];
    return {
      chosen: chosen.length > 0 ? chosen : (recommended ?? []),
      reply: [reply, note].filter(Boolean).join('\n\n'),
    };
  });
  const open = findings.find((_, index) => answersTo(findings, ticks)[index] === null);
  if (open !== undefined) return `The question "${open.title}" has no answer. Choose an option, or write your own.`;
  return [
    { type: 'review_ticked', task, ticks, problem: null },
    { type: 'stop_cleared', task, approved: false },
  ];
}

export function waivableIn(work: TaskWork): GateFinding[] {
  return withStatus(trackedFindings(work), 'for_person', 'open', 'justified', 'rejected').map(({ finding }) => finding);
}

export function isAboutEdits({ reason }: Stop): boolean {
  return reason === 'plan_changed' || reason === 'config_changed';
}

/** The task whose agent a note at this stop is for. Null means whichever agent comes next. */
export function readerAt({ task, reason }: Stop): string | null {
  return reason === 'human_task' ? null : task;
}

export function atOpenStop(index: number, { stops }: RunState, effect: (stop: StopRecord) => Effect): Effect {
  const stop = stops[index];
  return stop?.clearedAt === null ? effect(stop) : noLongerWaits(index);
}

export function noLongerWaits(index: number): string {
  return `Stop ${index + 1} no longer waits for you.`;
}

/** Approving a spent budget grants as much again. */
export function resume({ task, reason }: Stop, approved: boolean, state: RunState): Event[] {
  const renewal: Event[] =
    approved && reason === 'budget' ? [{ type: 'budget_renewed', spentUsd: spentUsd(state) }] : [];
  return [...renewal, { type: 'stop_cleared', task, approved }];
}
