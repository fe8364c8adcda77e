import { setImmediate as turnOfEventLoop } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { runLoop } from '../../src/run/loop/loop.js';
import { HOUR, MINUTE, Night, type Scene, turnsThatStop } from '../core/night.js';

/** The real loop on a clock that jumps to the next timer whenever nothing else can move. */
function loopOver(scene: Scene, { deadline = null, step = async () => null } = {}) {
  const night = new Night(scene);
  const timers = new Set<{ time: number; end(): void }>();
  const clock = {
    now: () => night.now,
    waitUntil: (time: number, signal?: AbortSignal) =>
      new Promise((resolve, reject) => {
        const timer = { time, end: resolve };
        timers.add(timer);
        signal?.addEventListener('abort', () => timers.delete(timer) && reject(signal.reason));
      }),
  };
  const inbox = { messages: [], isPaused: false, ring() {} };
  const at = (time: number, happen: () => void) =>
    clock
      .waitUntil(time)
      .then(happen)
      .then(() => inbox.ring());
  const run = async () => {
    let isOver = false;
    const looping = runLoop({
      clock,
      deadline,
      signal: new AbortController().signal,
      inbox: { isPauseAsked: () => inbox.isPaused, watch: (ring) => Object.assign(inbox, { ring }) && (() => {}) },
      takeReplies: () => night.say(...inbox.messages.splice(0)),
      state: () => night.state,
      record: (event) => night.record([event]),
      perform: async (action, signal) => (await step(action, clock, signal)) ?? night.perform(action),
    });
    looping
      .catch(() => {})
      .then(() => {
        isOver = true;
      });
    for (await turnOfEventLoop(); !isOver; await turnOfEventLoop()) {
      const [next] = [...timers].sort((a, b) => a.time - b.time);
      timers.delete(next);
      night.now = Math.max(night.now, next.time);
      next.end();
    }
    return looping.then(() => night);
  };
  return { night, inbox, at, run };
}

const TWO_LANES = { tasks: ['One', 'Two'], mode: { jobs: 2 } };
const isAttemptOf = (task: string, action) => action.kind === 'attempt' && action.task === task;
/** Task 1-1 is told to come back at a time, as it is for a quota, or twice a second for a sign-in. */
const holding =
  (until: number, every = Number.POSITIVE_INFINITY) =>
  async (action, { now }) =>
    isAttemptOf('1-1', action) && now() < until ? { notBefore: Math.min(until, now() + every) } : null;

it('takes a waiting task up at its time, and runs the others meanwhile', async () => {
  const night = await loopOver(TWO_LANES, { step: holding(5 * HOUR) }).run();
  expect(night.state.stack).toEqual(['1-2', '1-1']);
  expect(night.attempts.map(({ at }) => at)).toEqual([0, 0, 5 * HOUR, 5 * HOUR]);
});

it('pauses at once when no step could start in time', async () => {
  const night = await loopOver(TWO_LANES, { deadline: HOUR, step: holding(5 * HOUR) }).run();
  expect([night.state.stack, night.now]).toEqual([['1-2'], 0]);
  expect(night.state.pause).toContain('could not start before');
});

it.each(['a deadline', 'a pause'])('starts no attempt that has waited for a sign-in past %s', async (what) => {
  const deadline = what === 'a deadline' ? MINUTE : null;
  const { at, inbox, run } = loopOver(TWO_LANES, { deadline, step: holding(2 * MINUTE, 500) });
  if (deadline === null) at(MINUTE, () => Object.assign(inbox, { isPaused: true }));
  const night = await run();
  expect([night.steps, night.state.pause]).toEqual([['1-2 implement', '1-2 review'], expect.any(String)]);
  expect(night.now).toBeLessThanOrEqual(MINUTE);
});

it('wakes for a reply while it waits', async () => {
  const { at, inbox, run } = loopOver(
    { ...TWO_LANES, turns: turnsThatStop('1-2').escalated },
    { step: holding(5 * HOUR) },
  );
  at(HOUR, () => inbox.messages.push({ kind: 'resume', stop: 0, approve: false }));
  const night = await run();
  expect(night.attempts.filter(({ task }) => task === '1-2').map((attempt) => attempt.at)).toEqual([0, HOUR, HOUR]);
});

it('ends the steps under way when one fails, and only then throws', async () => {
  const ended = [];
  const step = async (action, clock, signal) => {
    if (isAttemptOf('1-1', action)) await clock.waitUntil(HOUR, signal).finally(() => ended.push(clock.now()));
    if (isAttemptOf('1-2', action))
      await clock.waitUntil(MINUTE).then(() => Promise.reject(new Error('The disk is full.')));
  };
  await expect(loopOver(TWO_LANES, { step }).run()).rejects.toThrow('The disk is full.');
  expect(ended).toEqual([MINUTE]);
});
