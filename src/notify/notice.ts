import type { Stop, Wait } from '../core/format/records.js';
import { openCarried } from '../core/state/queries.js';
import type { RunState, StopRecord } from '../core/state/state.js';
import { counted, oneLine, zonedTime } from '../support/text.js';

/** What the person is told when they are away. Its texts hold no control characters. */
export interface Notice {
  event: 'stopped' | 'paused' | 'waiting' | 'finished' | 'error';
  plan: string;
  /** The stop's. */
  reason: string | null;
  title: string;
  message: string;
  /** To the stop, or to the report. The message has it too, before its last line. */
  link: string | null;
}

/** Other evidence quotes code and its output, which should not leave the machine unasked. */
const QUESTIONS: Stop['reason'][] = ['escalated', 'review_question'];

export function endNotice(state: RunState, resume: (stop: StopRecord) => string): Notice {
  const done = `${counted(state.stack.length, 'task')} done.`;
  if (state.pause !== null) return notice('paused', state, [state.pause, done]);
  const [carried] = openCarried(state);
  return carried
    ? stopNotice(state, carried, resume(carried))
    : notice('finished', state, [done, 'See the report with: pilot report']);
}

export function stopNotice(state: RunState, stop: Stop, resume: string): Notice {
  const question = QUESTIONS.includes(stop.reason) ? [stop.evidence.join(' ')] : [];
  const lines = [`${stop.task === null ? '' : `Task ${stop.task}: `}${stop.reason}. ${stop.summary}`, ...question];
  const advice =
    stop.reason === 'escalated' ? ['Add -note="..." to answer, or the agent takes its own recommendation.'] : [];
  return { ...notice('stopped', state, [...lines, ...advice, `Resume with: ${resume}`]), reason: stop.reason };
}

export function waitNotice(state: RunState, { until, reason }: Wait): Notice {
  return notice('waiting', state, [`Waiting until ${zonedTime(until)}: ${reason}.`]);
}

export function errorNotice(state: RunState, words: string): Notice {
  return notice('error', state, words.split('\n').slice(0, 2));
}

export function withLink(bare: Notice, link: string | null): Notice {
  return link === null ? bare : { ...bare, link, message: bare.message.replace(/(?=\n.*$)|$/, () => `\n${link}`) };
}

function notice(event: Notice['event'], { project, planPath }: RunState, lines: string[]): Notice {
  const title = oneLine(`pilot ${event}: ${planPath} in ${project.replace(/-[0-9a-f]{8}$/, '')}`, 200);
  return {
    event,
    plan: planPath,
    reason: null,
    link: null,
    title,
    message: lines.map((line) => oneLine(line, 500)).join('\n'),
  };
}
