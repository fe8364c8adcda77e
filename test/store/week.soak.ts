import { expect, it } from 'vitest';
import { mean, simulateWeek } from './week.js';

it('uses its allowance over a hundred simulated weeks', async () => {
  const weeks = [];
  for (let seed = 1; seed <= 100; seed++) weeks.push(await simulateWeek(seed, 1 / 8));
  const [fiveHour, weekly] = ['fiveHour', 'weekly'].map((window) => mean(weeks.flatMap((week) => week[window])));
  const passes = weeks.flatMap((week) => week.passes);
  console.table({
    'five-hour allowance used, %': fiveHour * 100,
    'weekly allowance used, %': weekly * 100,
    windows: weeks.reduce((sum, { periods }) => sum + periods, 0),
    'caps passed': passes.length,
    'largest excess, points': Math.max(0, ...passes.map(({ by }) => by)),
  });
  expect(Math.min(fiveHour, weekly)).toBeGreaterThanOrEqual(0.9);
  expect(passes.filter(({ by, error }) => by > error)).toEqual([]);
});
