import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/parse.js';
import { phaseOf } from '../../src/core/policy/phase.js';
import { admit } from '../../src/run/loop/admit.js';
import { Ledger } from '../../src/store/ledger.js';
import { Meter } from '../../src/store/meter.js';
import { type Scene, turnsThatStop } from '../core/night.js';
import { failing, HOUR, MINUTE } from '../core/values.js';
import { scratchDir } from '../support/scratch.js';
import { loopOver } from './looping.js';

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

describe('with the real admission', () => {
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
      const context = {
        config,
        meter,
        clock,
        deadline,
        model: {},
        sandboxes: { signInLockOf() {}, closeLane: () => closed.push(night.now) },
      };
      const journal = { state: () => night.state, record: (event) => night.record([event]) };
      const attempt = async (spec) => night.perform(spec);
      return action.kind === 'attempt' ? admit(action, attempt, { ...context, ...journal }) : null;
    };
    const closed = [];
    const loop = loopOver(scene, { deadline, step });
    if (reading) meter.measure('claude', 'implement').take([reading]);
    return { ...loop, closed };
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

  const OUTAGE = failing('transient');
  const rules = { retryDelay: 30_000 };

  it('waits an outage out, and closes the sandboxes for the longer waits', async () => {
    const { run, closed } = metered({ rules, turns: { implement: Array(5).fill(OUTAGE) } }, {});
    const { state } = await run();
    expect([state.stack, state.waits.length, closed.length]).toEqual([['1-1'], 5, 3]);
    expect(state.waits[0]).toMatchObject({
      kind: 'retry',
      reason: 'the model of implementer is not answering (transient)',
    });
  });

  it('turns to the fallback once an outage has lasted long, however many tasks it took for that', async () => {
    const roles = ROLES.replace('"token"', '"token", fallback = "spare"');
    const turns = { '1-1 implement': Array(5).fill(OUTAGE), '1-2 implement': [OUTAGE, OUTAGE, OUTAGE] };
    const { attempts } = await metered({ tasks: ['One', '+Two'], rules, turns }, { roles }).run();
    expect(attempts.map(({ role }) => role[0]).join('')).toBe('iiiiisriiisr');
    expect(attempts.at(-1).at).toBeLessThan(10 * MINUTE);
  });

  it("gives a waiting task's lane to the next, and takes the first up again at its time", async () => {
    const turns = { '1-1 review': [failing('transient', { resetsAt: HOUR })] };
    const night = await metered({ tasks: ['One', 'Two', 'Three'], turns }, {}).run();
    // The vendor's Retry-After holds for every review, and the other tasks get as far as theirs.
    expect(night.attempts.filter(({ at }) => at === 0).map(({ task, step }) => `${task} ${step}`)).toEqual([
      '1-1 implement',
      '1-1 review',
      '1-2 implement',
      '1-3 implement',
    ]);
    expect([night.state.stack.length, night.now, night.isSound]).toEqual([3, HOUR, true]);
  });

  it("starts one more task in the implementer's outage, and none in a wait for its quota", async () => {
    const tasks = ['One', 'Two', 'Three'];
    const startedAtOnce = ({ state }) => state.tasks.filter(({ work }) => Date.parse(work.startedAt) === 0).length;
    expect(startedAtOnce(await metered({ tasks, turns: { implement: [OUTAGE, OUTAGE] } }, {}).run())).toBe(2);
    expect(startedAtOnce(await metered({ tasks }, { reading: NEARLY_FULL }).run())).toBe(1);
  });
});
