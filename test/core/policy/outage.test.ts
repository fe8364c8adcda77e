import { describe, expect, it } from 'vitest';
import { readinessOf, sooner, wantsFallback } from '../../../src/core/policy/admission.js';
import { hasHeardPrompt } from '../../../src/core/policy/conversation.js';
import { decide } from '../../../src/core/policy/decide.js';
import { Night, played, recovering } from '../night.js';
import { failing, HOUR, MINUTE, SECOND } from '../values.js';

const DOWN = failing('transient');
const BLIP = { ...DOWN, toolCalls: 1 };
const tried = (implement: object[], recovery = {}, scene = {}) =>
  played({ implement }, { rules: recovering(recovery, { retryDelay: 30 * SECOND }), ...scene });
const waitsIn = ({ attempts }: Night) => attempts.slice(1, -1).map(({ at }, index) => at - attempts[index].at);

describe('a passing failure', () => {
  it('is waited out, with a wait that doubles up to five minutes and a jitter of up to a quarter', () => {
    const night = tried(Array(40).fill(DOWN), { maxAttempts: 1 });
    const factors = waitsIn(night).map((wait, index) => wait / Math.min(30 * SECOND * 2 ** index, 5 * MINUTE));
    expect([night.stops, night.state.stack, factors.length]).toEqual([[], ['1-1'], 40]);
    expect([Math.min(...factors), Math.max(...factors)].map((factor) => Math.round(factor * 20))).toEqual([20, 25]);
  });

  it('is waited for at least limits.retry_delay, however long that is', () => {
    const night = played({ implement: [DOWN, DOWN] }, { rules: { retryDelay: HOUR } });
    expect(waitsIn(night).map((wait) => Math.floor(wait / HOUR))).toEqual([1, 1]);
  });

  it('stops after recovery.outage, with a last try at its very end, and is waited out anew when resumed', () => {
    const night = tried(Array(10).fill(DOWN), { outage: 10 * MINUTE });
    expect(night.attempts.at(-1).at - night.attempts[0].at).toBe(10 * MINUTE);
    expect(night.stop).toMatchObject({
      reason: 'agent_failed',
      summary: 'The model of implementer has been failing for 10m 0s. pilot waits no longer (recovery.outage).',
      evidence: ['transient', 'Log: 1-1#6.log'],
    });
    expect(night.resume().state.stack).toEqual(['1-1']);
  });

  it('is waited out for six hours in a run that began without a [recovery] table', () => {
    const { attempts, stops } = played({ implement: Array(200).fill(DOWN) });
    expect([stops, attempts.at(-1).at - attempts[0].at]).toEqual([['1-1 agent_failed'], 6 * HOUR]);
  });

  it('after progress starts the count again, so blips do not add up, until they are fifty', () => {
    const night = tried([DOWN, DOWN, BLIP, DOWN, BLIP, BLIP], { outage: 2 * MINUTE });
    expect([night.stops, waitsIn(night).map((wait) => Math.floor(wait / (30 * SECOND)))]).toEqual([
      [],
      [1, 2, 1, 2, 1, 1],
    ]);
    expect([49, 50].map((count) => tried([DOWN, ...Array(count).fill(BLIP)]).stops)).toEqual([
      [],
      ['1-1 agent_failed'],
    ]);
  });

  it('does not count the time in which pilot was not running', () => {
    const night = new Night({ turns: { implement: [DOWN, DOWN] }, rules: recovering({ outage: HOUR }) }).run(
      '1-1 implement',
    );
    night.record(night.perform(decide(night.state)[0])).now += 9 * HOUR;
    expect(night.run().stops).toEqual([]);
  });

  it('counts the time that a try took to fail, and a long Retry-After that was sat out', () => {
    const night = new Night({ turns: { implement: [DOWN, DOWN] }, rules: recovering({ outage: HOUR }) }).run(
      '1-1 implement',
    );
    night.record(night.perform(decide(night.state)[0]));
    const [started, ...rest] = night.perform(decide(night.state)[0]);
    night.record([started]).now += HOUR;
    expect(night.record(rest).run().stops).toEqual(['1-1 agent_failed']);
    const paused = tried([failing('transient', { resetsAt: 59 * MINUTE }), ...Array(5).fill(DOWN)], { outage: HOUR });
    expect([paused.stops, paused.attempts.length]).toEqual([['1-1 agent_failed'], 3]);
  });
});

describe('a Retry-After', () => {
  const after = (resetsAt: number) => failing('transient', { resetsAt });

  it('is honoured, by the next task too', () => {
    expect(tried([after(HOUR)]).attempts[1].at).toBe(HOUR);
    const night = new Night({
      tasks: ['One', 'Two'],
      mode: { jobs: 2 },
      turns: { '1-1 implement': [after(HOUR)] },
    }).run('1-2 implement');
    night.record(night.perform(decide(night.state)[0]));
    expect(decide(night.state)[1].outages).toMatchObject([
      { role: 'implementer', until: HOUR, reason: expect.stringContaining('pause') },
    ]);
    expect(night.run().state.outages).toEqual({});
  });

  it('past recovery.outage stops at once, unless there is a fallback, and holds no other task for longer', () => {
    const night = tried([after(48 * HOUR)], {}, { tasks: ['One', 'Two'] });
    expect([night.stop.summary, night.statuses]).toEqual([
      expect.stringContaining('asks for a pause until 1970-01-0'),
      ['stopped', 'done'],
    ]);
    expect(night.attempts[1].at - night.attempts[0].at).toBe(6 * HOUR);
    expect(tried([after(48 * HOUR)], { roles: { implementer: { fallback: 'spare' } } }).stops).toEqual([]);
  });
});

describe('the conversation', () => {
  it('goes on through an outage, and every sixth try sees whether a new one fares better', () => {
    const night = tried([BLIP, ...Array(12).fill(DOWN)]);
    const first = night.work().attempts[0].conversation;
    const used = night.attempts
      .slice(1, -1)
      .map(({ conversation }) => (conversation === first ? 'o' : (conversation ?? 'N')));
    expect(used.join('')).toBe('oooooNoooooNo');
  });

  it('gets the whole prompt three times, and then only a short word', () => {
    const night = new Night({ turns: { implement: [BLIP, DOWN, DOWN, DOWN, failing('other')] } }).run('1-1 implement');
    const heard = Array.from({ length: 6 }, () => {
      const [action] = decide(night.state);
      const hasHeard = hasHeardPrompt(action, night.state);
      night.record(night.perform(action));
      return hasHeard;
    });
    expect(heard).toEqual([false, false, false, true, true, false]);
  });
});

it('turns to a fallback once an outage has lasted long, and to whichever can try sooner when both are down', () => {
  const outage = (role: string, until: number) => ({ role, until, since: 0, reason: 'down' });
  const ready = (role: string, ...outages: object[]) =>
    readinessOf(role, null, { limited: [], notBefore: null, outages });
  const main = (until: number) => ready('main', outage('main', until));
  expect([HOUR - 1, HOUR].map((until) => wantsFallback(main(until), HOUR - MINUTE, HOUR))).toEqual([false, true]);
  expect(wantsFallback(main(HOUR), HOUR, HOUR)).toBe(false);
  const chosen = (until: number) =>
    sooner(main(HOUR), ready('spare', outage('spare', until)), HOUR - MINUTE, HOUR).role;
  expect([HOUR - 1, HOUR].map(chosen)).toEqual(['spare', 'main']);
});
