import { expect, it } from 'vitest';
import { capReachedAt, currentSample, estimateFor, holdFor, rateOf } from '../../../src/core/policy/quota.js';
import { HOUR, MINUTE } from '../values.js';

const config = {
  fiveHourCap: 90,
  weeklyCap: 80,
  fiveHourEstimate: 10,
  weeklyEstimate: 2,
  safetyFactor: 1.5,
  resetMargin: MINUTE,
};
const sample = (percent: number, more = {}) =>
  ({ window: 'five_hour', percent, resetsAt: 5 * HOUR, at: 0, ...more }) as const;
const use = (before: number, after: number, more = {}) => ({
  step: 'implement',
  before: sample(before),
  after: sample(after, more),
});

it.each([
  ['a step that just fits', [sample(75)], null],
  ['a step that does not', [sample(75.1)], 5 * HOUR + 60_000],
  ['no reading', [], null],
  ['a reset that has passed', [sample(99, { resetsAt: -HOUR })], null],
  ['an unknown reset', [sample(99, { resetsAt: null })], 31 * 60_000],
  ['two full windows', [sample(99), sample(79, { window: 'weekly', resetsAt: 50 * HOUR })], 50 * HOUR + 60_000],
])('the wait for %s', (_, samples, until) => {
  expect(holdFor({ samples, steps: [] }, 'implement', config, 0)?.until ?? null).toBe(until);
});

it('lets a step into an empty window, however large its estimate', () => {
  expect(holdFor({ samples: [sample(0)], steps: [use(0, 95)] }, 'implement', config, 0)).toBeNull();
});

it('counts the steps that other lanes have under way', () => {
  const fits = (used: number, underWay: string[]) =>
    holdFor({ samples: [sample(used)], steps: [] }, 'implement', config, 0, underWay) === null;
  expect([fits(60, ['review']), fits(60, ['review', 'fix']), fits(0, Array(6).fill('fix'))]).toEqual([
    true,
    false,
    false,
  ]);
});

it('estimates by the median of the last five uses that lie within one period', () => {
  const steps = [
    use(0, 90),
    use(0, 1),
    use(1, 3),
    use(3, 33),
    use(40, 2),
    use(5, 70, { resetsAt: 10 * HOUR }),
    use(0, 4),
    use(0, 5),
  ];
  expect(estimateFor({ samples: [], steps }, 'implement', 'five_hour', config)).toBe(4);
  expect(estimateFor({ samples: [], steps }, 'review', 'five_hour', config)).toBe(10);
});

it('projects the cap from the recent rate, unless the reset comes first', () => {
  const latest = sample(50, { at: HOUR });
  expect(rateOf([sample(30), latest], latest)).toBe(20);
  expect(rateOf([sample(49, { at: HOUR - 60_000 }), latest], latest)).toBeNull();
  expect([capReachedAt(latest, 20, 90), capReachedAt(latest, 5, 90)]).toEqual([3 * HOUR, null]);
});

it('says which window holds a step, and by what figures', () => {
  const reason = (reading: object) => holdFor({ samples: [reading], steps: [] }, 'review', config, 0).reason;
  expect([sample(88.04), sample(78.26, { window: 'weekly' })].map(reason)).toEqual([
    'five-hour quota is 88% used, review may need 15%, and the cap is 90%',
    'weekly quota is 78.3% used, review may need 3%, and the cap is 80%',
  ]);
});

it('lets a held step in at the very end of its wait', () => {
  const history = { samples: [sample(99)], steps: [] };
  const { until } = holdFor(history, 'implement', config, 0);
  expect([until - 1, until].map((now) => holdFor(history, 'implement', config, now) === null)).toEqual([false, true]);
});

it('learns from steps of the same window, one that used nothing too, and from a reset that is a minute off', () => {
  const steps = [use(0, 6), use(6, 6, { resetsAt: 5 * HOUR + MINUTE }), use(0, 50, { window: 'weekly' })];
  expect(estimateFor({ samples: [], steps }, 'implement', 'five_hour', config)).toBe(3);
});

it("takes a window's newest reading as current until its reset", () => {
  const samples = [sample(10), sample(20), sample(70, { window: 'weekly' })];
  expect([0, 5 * HOUR].map((now) => currentSample(samples, 'five_hour', now)?.percent)).toEqual([20, undefined]);
  expect(currentSample([], 'weekly', 0)).toBeUndefined();
});

it('takes the rate from the last three hours of the same window and period, and never as falling', () => {
  const latest = sample(50, { at: 4 * HOUR });
  const others = [sample(0), sample(0, { at: HOUR, window: 'weekly' }), sample(0, { at: HOUR, resetsAt: HOUR })];
  expect([rateOf([...others, sample(20, { at: HOUR })], latest), rateOf(others, latest)]).toEqual([10, null]);
  expect(rateOf([sample(60, { at: 4 * HOUR - 10 * MINUTE })], latest)).toBe(0);
});

it.each([
  ['at once when it is reached', sample(90, { at: HOUR }), null, HOUR],
  ['never when nothing is used', sample(50, { resetsAt: null }), 0, null],
  ['never when the reset comes at that moment', sample(50), 8, null],
  ['by the rate alone when the reset is unknown', sample(50, { resetsAt: null }), 4, 10 * HOUR],
])('projects the cap %s', (_, latest, rate, time) => {
  expect(capReachedAt(latest, rate, 90)).toBe(time);
});
