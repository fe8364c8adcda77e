import type { AgentFailure } from '../format/attempts.js';
import { failureOf, triesOf, wasCutOff } from '../state/attempts.js';
import { findTask, historyOf } from '../state/queries.js';
import type { Attempt, RunState } from '../state/state.js';
import type { AttemptSpec } from './actions.js';
import { isPassing, streakOf } from './outage.js';

/** The same conversation would meet these again. */
const SPOILING: AgentFailure['cause'][] = ['lost_conversation', 'refusal'];
/** A server error can be about one conversation's history too, so in an outage every so many tries is a new one. */
const PROBE_EVERY = 6;
const PROMPTS_REPEATED = 3;

/**
 * The conversation to go on with, or null for a new one. Work on a task goes on in the role's latest since the last rung.
 * Reviews, fallbacks and the rest start afresh.
 */
export function conversationFor(
  { task, step, role, standsInFor }: Omit<AttemptSpec, 'conversation'>,
  state: RunState,
): string | null {
  const history = historyOf(state, task);
  const work = findTask(state, task)?.work;
  const startsAfresh = task === null || step === 'review' || standsInFor !== null;
  const own = history.attempts
    .slice(Math.max(work?.rungs.at(-1)?.attempts ?? 0, work?.headStart?.wasted.attempts ?? 0))
    .filter((each) => each.role === role && (!startsAfresh || each.round === history.round))
    // A conversation lies in one lane's sandbox, and a task that is opened again may get another.
    .filter((each) => each.lane === (work?.lane ?? each.lane))
    .filter((each) => each.conversation !== null || spoils(each));
  const waits = streakOf(triesOf(history)).filter((each) => each.role === role).length;
  if (waits > 0 && waits % PROBE_EVERY === 0) return null;
  const heard = own.filter((each) => !isPassing(each) || each.toolCalls > 0);
  const latest = heard.at(-1) ?? own.at(-1);
  if (latest === undefined || spoils(latest)) return null;
  const lastTwo = heard.filter(({ conversation }) => conversation === latest.conversation).slice(-2);
  return lastTwo.filter(gotNowhere).length === 2 ? null : latest.conversation;
}

/** Every try adds its prompt to the conversation, so after a few that an outage cut off, a short word will do. */
export function hasHeardPrompt({ task, conversation }: AttemptSpec, state: RunState): boolean {
  const same = triesOf(historyOf(state, task)).filter(
    (each) => conversation !== null && each.conversation === conversation,
  );
  return same.length >= PROMPTS_REPEATED && same.slice(-PROMPTS_REPEATED).every(isPassing);
}

function spoils(attempt: Attempt): boolean {
  return SPOILING.some((cause) => cause === failureOf(attempt)?.cause);
}

function gotNowhere(attempt: Attempt): boolean {
  const cause = failureOf(attempt)?.cause;
  return !wasCutOff(attempt) && (cause === 'idle' || cause === 'no_result' || cause === 'other');
}
