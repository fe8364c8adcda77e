import { digest } from '../../support/digest.js';
import { oneLine } from '../../support/text.js';
import { endOf, failureOf } from '../state/attempts.js';
import type { Attempt, RunState } from '../state/state.js';
import type { AttemptAction } from './actions.js';
import { recoveryOf } from './recovery-rules.js';

// Waiting out a vendor's passing failures. `tries` are the attempts at one step.

/** A try costs next to nothing, and the time between an outage's end and the next one is lost. */
const LONGEST_BACK_OFF = 5 * 60_000;
/** Keeps lanes, and other people's runs, from all coming back in the same second. */
const JITTER = 0.25;
/** Ends a step that gets a little further each time, and never to its end. */
const MAX_RELAPSES = 50;

export function isPassing(attempt: Attempt): boolean {
  return failureOf(attempt)?.cause === 'transient';
}

/** The passing failures since a model last answered. The first of them may have got somewhere before it failed. */
export function streakOf(tries: readonly Attempt[]): Attempt[] {
  const answered = tries.findLastIndex((each) => each.toolCalls > 0);
  return tries.slice(Math.max(0, answered)).filter(isPassing);
}

/** How long the step has been held up. Time in which pilot was not running, or waited for a quota, does not count. */
export function outageLength(tries: readonly Attempt[], state: RunState): number {
  const longest = longestBackOff(state) * (1 + JITTER);
  return streakOf(tries).reduce((length, attempt, index, streak) => {
    const before = streak[index - 1];
    if (before === undefined) return 0;
    const planned = Math.max(longest, retryAtOf(before) - endOf(before));
    const start = Date.parse(attempt.startedAt);
    return length + Math.min(start - endOf(before), planned) + (endOf(attempt) - start);
  }, 0);
}

/** Whether waiting is of no more use, after `last`. A Retry-After past the limit is not sat out just to stop then. */
export function isWaitedOut(tries: readonly Attempt[], last: Attempt, state: RunState): boolean {
  const { outage, roles } = recoveryOf(state);
  const left = outage - outageLength(tries, state);
  const hasFallback = Boolean(roles[last.standsInFor ?? last.role]?.fallback);
  const relapses = tries.filter((each) => isPassing(each) && each.toolCalls > 0).length;
  return left <= 0 || relapses >= MAX_RELAPSES || (!hasFallback && retryAtOf(last) - endOf(last) > left);
}

/** When each role may try again. Its back-off is this step's own, and a Retry-After holds for all of its steps. */
export function outagesAt(tries: readonly Attempt[], state: RunState): AttemptAction['outages'] {
  const streak = streakOf(tries);
  const left = recoveryOf(state).outage - outageLength(tries, state);
  return [...new Set([...streak.map(({ role }) => role), ...Object.keys(state.outages)])].flatMap((role) => {
    const own = streak.filter((each) => each.role === role);
    const [last, outage] = [own.at(-1), state.outages[role]];
    if (last === undefined) {
      const reason = `the vendor of ${role} has asked for a pause`;
      return outage?.retryAt
        ? {
            role,
            until: Math.min(outage.retryAt, outage.since + recoveryOf(state).outage),
            since: outage.since,
            reason,
          }
        : [];
    }
    const backOff = Math.min(state.inputs.rules.retryDelay * 2 ** Math.min(own.length - 1, 30), longestBackOff(state));
    const until = Math.max(
      endOf(last) + Math.min(withJitter(backOff, last), left),
      retryAtOf(last),
      outage?.retryAt ?? 0,
    );
    const reason = `the model of ${role} is not answering (${oneLine(failureOf(last)?.message ?? '', 120)})`;
    return { role, until, since: outage?.since ?? endOf(last), reason };
  });
}

function longestBackOff({ inputs }: RunState): number {
  return Math.max(LONGEST_BACK_OFF, inputs.rules.retryDelay);
}

/** Drawn from the journal, so that a resumed run waits for the same moment. */
function withJitter(wait: number, { id, endedAt }: Attempt): number {
  return Math.round(wait * (1 + (JITTER * Number.parseInt(digest([id, endedAt], 4), 16)) / 0x10000));
}

function retryAtOf(attempt: Attempt): number {
  return failureOf(attempt)?.resetsAt ?? 0;
}
