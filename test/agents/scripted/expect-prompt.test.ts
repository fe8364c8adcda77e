import { expect } from 'vitest';
import { exits, planOf, project, WRITE_NOTE } from '../../support/project.js';
import { itInSoak } from '../../support/soak.js';

itInSoak('ends every lane at an unmet expectation, with no retry, and leaves a run that resumes', async () => {
  const shop = project({
    plan: planOf('**1-1**: Wait', '**1-2**: Cross the road\n  - **Depends on**: none'),
    turns: [
      { task: '1-1', step: 'implement', fault: 'hang' },
      { task: '1-2', ...WRITE_NOTE, expect_prompt: ['Cross the road', 'a zebra crossing'] },
    ],
  });
  expect(await exits(1, shop.run('--jobs=2', '--keep-going'))).toContain(
    'Turn 2 of the script expects the implement prompt of task 1-2 to hold "a zebra crossing", and it does not.',
  );
  expect(shop.events('attempt_started').filter(({ task }) => task === '1-2')).toHaveLength(1);
  expect(await shop.status()).toMatchObject({ state: 'interrupted', stops: [] });

  shop.setScript([]);
  await exits(0, shop.run());
  expect((await shop.status()).tasks.map(({ state }) => state)).toEqual(['done', 'done']);
});
