import { expect, it } from 'vitest';
import { mean, simulateWeek } from '../../store/week.js';

/** A ledger that need not be parsed again at each look. The soak plays its weeks on the real one. */
function inMemory() {
  const history = { samples: [], steps: [] };
  return {
    read: () => ({ samples: [...history.samples], steps: [...history.steps] }),
    addSample: (_account, sample) => history.samples.push(sample),
    addStep: (_account, _at, step) => history.steps.push(step),
  };
}

it("uses nine tenths of a simulated week's allowance, and never passes a cap by more than one step's error", async () => {
  const weeks = await Promise.all([1, 2, 3].map((seed) => simulateWeek(seed, 1 / 8, inMemory())));
  expect(mean(weeks.flatMap(({ weekly }) => weekly))).toBeGreaterThanOrEqual(0.9);
  expect(mean(weeks.flatMap(({ fiveHour }) => fiveHour))).toBeGreaterThanOrEqual(0.9);
  expect(weeks.flatMap(({ passes }) => passes).filter(({ by, error }) => by > error)).toEqual([]);
});
