import { expect, it } from 'vitest';
import { usageTable } from '../../../src/config/tables/usage.js';
import { capReachedAt, estimateFor, holdFor, rateOf } from '../../../src/core/policy/quota.js';
import { mean, simulateWeek } from '../../store/week.js';

const HOUR = 3_600_000;
const config = usageTable.parse({});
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

it("uses nine tenths of a simulated week's allowance, and never passes a cap by more than one step's error", async () => {
  const weeks = await Promise.all([1, 2, 3].map((seed) => simulateWeek(seed, 1 / 8)));
  expect(mean(weeks.flatMap(({ weekly }) => weekly))).toBeGreaterThanOrEqual(0.9);
  expect(mean(weeks.flatMap(({ fiveHour }) => fiveHour))).toBeGreaterThanOrEqual(0.9);
  expect(weeks.flatMap(({ passes }) => passes).filter(({ by, error }) => by > error)).toEqual([]);
});
