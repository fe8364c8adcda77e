import { expect, it } from 'vitest';
import { requestChanges, WRITE_NOTE } from '../test/support/project.js';
import { floor } from './floor.js';
import { night, shopOf, tasks } from './nights.js';
import { resultTable, seconds } from './table.js';

const table = resultTable();

it('ahead: a slow model, whose review of every fifth task asks for a fix', async () => {
  const delays = { implement: 6000, review: 4000, fix: 6000 };
  const fixed = [2, 7];
  const review = { step: 'review', delay: `${delays.review}ms` };
  const turns = [
    { ...WRITE_NOTE, delay: `${delays.implement}ms` },
    ...fixed
      .map((index) => `1-${index + 1}`)
      .flatMap((task) => [
        { ...review, task, result: requestChanges() },
        { ...review, task },
      ]),
    review,
    { step: 'fix', shell: 'echo more >> $PILOT_TASK.txt', delay: `${delays.fix}ms` },
  ];
  const shops = [1, 2].map(() => shopOf({ plan: tasks(10), turns }));
  const [bare, plain, ahead] = [
    await floor(10, { delays, fixed }),
    await night(shops[0]),
    await night(shops[1], '--ahead'),
  ];
  expect(shops[1].git('rev-parse', 'plan-1-10^{tree}')).toBe(shops[0].git('rev-parse', 'plan-1-10^{tree}'));
  table.atMost('--ahead, x the floor', ahead / bare, 0.85, `${seconds(ahead)} / ${seconds(bare)}`);
  table.atMost('--ahead, x pilot without it', ahead / plain, 0.8, `${seconds(ahead)} / ${seconds(plain)}`);
});

it('lanes: four against one', async () => {
  const scene = { plan: tasks(12, '\n  - **Depends on**: none'), turns: [{ ...WRITE_NOTE, delay: '20s' }] };
  const [one, four] = [await night(shopOf(scene)), await night(shopOf(scene), '--jobs', '4')];
  table.atLeast('--jobs 4, x as fast', one / four, 3, `${seconds(one)} / ${seconds(four)}`);
});
