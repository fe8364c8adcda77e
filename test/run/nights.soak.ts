import { expect, it } from 'vitest';
import { simulateNight } from './nights.js';

it('finishes 95% of the doable tasks of 1,000 rough nights, calls no other task done, and passes no limit', async () => {
  const nights = [];
  for (let seed = 1; seed <= 1000; seed++) nights.push(await simulateNight(seed));
  const total = (key: string) => nights.reduce((sum, night) => sum + night[key], 0);
  const stops = {};
  for (const reason of nights.flatMap((night) => night.stops)) stops[reason] = (stops[reason] ?? 0) + 1;
  console.log({ doable: total('doable'), finished: total('finished'), inTwelveHours: total('inTwelveHours'), stops });

  expect(nights.flatMap(({ falselyDone, overruns }) => [...falselyDone, ...overruns])).toEqual([]);
  expect(nights.filter(({ isSound }) => !isSound)).toEqual([]);
  expect(total('finished') / total('doable')).toBeGreaterThanOrEqual(0.95);
});
