import { existsSync } from 'node:fs';
import type { Message } from '../../core/format/replies.js';
import { answerTo } from '../../core/policy/replies/at-stops.js';
import { unknownStop } from '../../core/policy/replies/flags.js';
import { afterReplies } from '../../core/policy/replies/queued.js';
import { WHOLE_RUN } from '../../core/policy/replies/ways-out.js';
import { refersTo } from '../../core/state/finding-status.js';
import { needsPerson, openCarried, openStop, stopName, stopNamed } from '../../core/state/queries.js';
import type { RunState, StopRecord } from '../../core/state/state.js';
import { Inbox } from '../../store/inbox.js';
import type { LiveRun } from '../../store/live-run.js';
import { PilotError } from '../../support/errors.js';
import { indent, oneLine, shellWord } from '../../support/text.js';
import { thisRepository } from '../locate.js';
import { liveRunOf, sendAndTell } from '../replying.js';

export interface AnswerOptions {
  note?: string;
  allow?: string[];
  approve?: boolean;
  stop?: string;
}

/** Exits 0 when the reply is taken or queued, and 1 when it is refused. */
export async function answer(id: string, plan: string | undefined, options: AnswerOptions): Promise<number> {
  const repository = await thisRepository();
  const note = options.note?.trim() ? options.note : '';
  const isWaiting = ({ state }: LiveRun): boolean => needsPerson(state).some((stop) => isAbout(id, stop));
  try {
    if (plan !== undefined && !/\.\w+$/.test(plan) && !existsSync(plan))
      throw new PilotError(
        `There is no plan "${oneLine(plan, 80)}".`,
        `If that is your answer, give it as -note=${shellWord(plan)}`,
      );
    const live = await liveRunOf(repository, plan, isWaiting);
    const isBare = note === '' && options.allow === undefined && !options.approve && options.stop === undefined;
    if (id === WHOLE_RUN && isBare && live.pause === 'hold') {
      new Inbox(live.run.record).setPause(null);
      process.stdout.write(`${oneLine(live.state.planPath)} goes on.\n`);
      return 0;
    }
    const state = afterReplies(live.state, live.queued);
    const messages = messagesFor(id, { ...options, note }, state);
    // Without -stop, it goes to whatever waits now, which may have come since the person last looked.
    const [first] = messages;
    const stop = first?.kind === 'answer' && options.stop === undefined ? state.stops[first.stop] : undefined;
    if (stop?.clearedAt === null)
      process.stdout.write(
        `Stop ${stopName(stop, state)}: ${oneLine([stop.summary, ...stop.evidence].join(' '), 200)}\n`,
      );
    return await sendAndTell(repository, live, messages);
  } catch (error) {
    if (!(error instanceof PilotError) || note === '') throw error;
    throw new PilotError(error.message, `${error.cure}\nYou wrote:\n${indent(note, '  | ')}`, { cause: error });
  }
}

function messagesFor(id: string, options: AnswerOptions & { note: string }, state: RunState): Message[] {
  const { note, allow = [], approve = false } = options;
  const stops = stopsFor(id, options.stop, state);
  const [first] = stops;
  if (first !== undefined && state.stops.includes(first))
    return [answerTo(state.stops.indexOf(first), { note, allow, approve })];
  const isYes = ({ findings: [finding] }: StopRecord): boolean =>
    finding === undefined ? approve : allow.some((each) => refersTo({ finding: each }, finding));
  if (note === '' && stops.some(isYes))
    return stops.filter(isYes).map((stop) => ({ kind: 'confirm', carried: state.carried.indexOf(stop) }));
  throw new PilotError(
    `The run went past that, and task ${id} only needs your yes.`,
    `Give the command that \`pilot status\` prints, with no note. Or have it changed: pilot amend ${shellWord(id)} -note="…"`,
  );
}

/** With no open stop, it is the last one, for which the reply is then refused and kept. */
function stopsFor(id: string, name: string | undefined, state: RunState): StopRecord[] {
  if (name !== undefined) {
    const named = stopNamed(name, state);
    if (named === undefined) throw unknownStop(name);
    if (isAbout(id, named)) return [named];
    throw new PilotError(
      `Stop ${name} is about ${named.task ?? 'the whole run'}, and not about ${id}.`,
      'See `pilot status` for the command of each stop.',
    );
  }
  const last = state.stops.findLast((stop) => isAbout(id, stop));
  const open = last && openStop(state, last.task);
  const carried = openCarried(state).filter((stop) => isAbout(id, stop));
  if (open === undefined && carried.length > 0) return carried;
  if (last !== undefined) return [last];
  const waiting = [...new Set(needsPerson(state).map(({ task }) => task ?? WHOLE_RUN))];
  throw new PilotError(
    `In ${state.planPath}, nothing waits for an answer about ${id}.`,
    waiting.length > 0 ? `Name one of: ${waiting.join(', ')}.` : 'To change a finished task, use `pilot amend`.',
  );
}

function isAbout(id: string, { task }: StopRecord): boolean {
  return (task ?? WHOLE_RUN).toLowerCase() === id.toLowerCase();
}
