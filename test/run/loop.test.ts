import { join } from 'node:path';
import { setImmediate as turnOfEventLoop } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/parse.js';
import { phaseOf } from '../../src/core/policy/phase.js';
import { admit } from '../../src/run/loop/admit.js';
import { runLoop } from '../../src/run/loop/loop.js';
import { Ledger } from '../../src/store/ledger.js';
import { Meter } from '../../src/store/meter.js';
import { Night, type Scene, turnsThatStop } from '../core/night.js';
import { failing, HOUR, MINUTE } from '../core/values.js';
import { scratchDir } from '../support/scratch.js';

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

it('lets the step under way end at a pause, and the next run goes on from there', async () => {
  const step = async (action, clock) => void (action.step === 'implement' && (await clock.waitUntil(HOUR)));
  const { at, inbox, run } = loopOver({}, { step });
  at(MINUTE, () => Object.assign(inbox, { isPaused: true }));
  const night = await run();
  expect([night.phase, night.stops, night.now]).toEqual(['paused', [], HOUR]);
  inbox.isPaused = false;
  expect(night.restart().next).toEqual(['1-1 gate']);
  expect((await run()).steps).toEqual(['1-1 implement', '1-1 review']);
});

describe('under a quota', () => {
  const ROLES = `[roles]
implementer = { tool = "claude", auth = "token" }
spare = { tool = "codex", auth = "api-key" }
reviewer = { tool = "codex", auth = "api-key" }`;

  /** The loop with the real admission and meter. `reading` is what is known of the implementer's account. */
  function metered(scene: Scene, { reading = null, deadline = null, roles = ROLES }) {
    const config = parseConfig(roles, 'config');
    const ledger = new Ledger(join(scratchDir(), 'usage.jsonl'));
    const meter = new Meter({ ledger, config: config.usage, now: () => loop.night.now, onReadings() {}, warn() {} });
    const step = async (action, clock) => {
      const { night } = loop;
      const context = { config, meter, clock, deadline, model: {}, sandboxes: { signInLockOf() {} } };
      const journal = { state: () => night.state, record: (event) => night.record([event]) };
      const attempt = async (spec) => night.perform(spec);
      return action.kind === 'attempt' ? admit(action, attempt, { ...context, ...journal }) : null;
    };
    const loop = loopOver(scene, { deadline, step });
    if (reading) meter.measure('claude', 'implement').take([reading]);
    return loop;
  }
  const NEARLY_FULL = { window: 'five_hour', percent: 88, resetsAt: 2 * HOUR };

  it('holds a step that would not fit until the reset, and says why it waits', async () => {
    const { night, at, run } = metered({}, { reading: NEARLY_FULL });
    const seen = [];
    at(HOUR, () => seen.push(phaseOf(night.state, true, night.now)));
    await run();
    expect([seen, night.attempts[0].at, night.state.stack]).toEqual([['waiting'], 2 * HOUR + MINUTE, ['1-1']]);
    expect(night.state.waits).toMatchObject([
      { kind: 'quota', reason: "claude's five-hour quota is 88% used, implement may need 15%, and the cap is 90%" },
    ]);
  });

  it('starts no step, and pauses at once, when the reset comes after the deadline', async () => {
    const reading = { window: 'weekly', percent: 79, resetsAt: HOUR };
    const night = await metered({}, { reading, deadline: 30 * MINUTE }).run();
    expect([night.steps, night.now, night.phase]).toEqual([[], 0, 'paused']);
    expect(night.state.pause).toContain('could not start before');
  });

  it('ends a wait at a pause, and the next run takes it up again', async () => {
    const { night, at, inbox, run } = metered({}, { reading: NEARLY_FULL });
    at(MINUTE, () => Object.assign(inbox, { isPaused: true }));
    await run();
    expect([night.phase, night.now]).toEqual(['paused', MINUTE]);
    inbox.isPaused = false;
    night.restart();
    await run();
    expect(night.state.waits.map(({ until }) => Date.parse(until))).toEqual([MINUTE, 2 * HOUR + MINUTE]);
  });

  it('waits out a usage limit, with the same role', async () => {
    const turns = { implement: [failing('usage_limit', { resetsAt: 2 * HOUR })] };
    const { attempts } = await metered({ turns }, {}).run();
    expect(attempts[1]).toMatchObject({ role: 'implementer', at: 2 * HOUR, commit: expect.stringMatching(/^pin/) });
  });

  it('gives a step and its files to the fallback when the wait would be long', async () => {
    const turns = { implement: [failing('usage_limit', { resetsAt: 2 * HOUR })] };
    const roles = ROLES.replace('"token"', '"token", fallback = "spare"');
    const { attempts, now } = await metered({ turns }, { roles }).run();
    expect([attempts.map(({ role }) => role), now]).toEqual([['implementer', 'spare', 'reviewer'], 0]);
    expect(attempts[1]).toMatchObject({
      standsInFor: 'implementer',
      conversation: null,
      commit: expect.stringMatching(/^pin/),
    });
  });
});
