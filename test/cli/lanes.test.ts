import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { exits, type Project, planOf, project, requestChanges, SOON, WRITE_NOTE } from '../support/project.js';
import { itInSoak } from '../support/soak.js';

const apart = (...titles: string[]) =>
  planOf(...titles.map((title, index) => `**1-${index + 1}**: ${title}\n  - **Depends on**: none`));
const states = async (shop: Project) => (await shop.status()).tasks.map(({ state }) => state);
const order = (shop: Project) => shop.events('task_finished').map(({ task }) => task);

it('runs independent tasks side by side into one linear stack, but not two that name one file', async () => {
  const shop = project({ plan: apart('Edit `src/a.js`', 'Edit `src/b.js`', 'Edit `src/a.js` again') });
  shop.setConfig({ gate: { commands: ['true'], watch: [{ name: 'home', path: `${shop.home}/.gitconfig` }] } });
  // Neither of the first two can end until both have begun, and `logs -f` has shown that.
  const meet = `touch '${shop.dir}'/$PILOT_TASK; until [ -e '${shop.dir}/seen' ]; do sleep 0.1; done`;
  shop.setScript([{ step: 'implement', shell: `${meet}; ${WRITE_NOTE.shell}` }]);
  const running = shop.run('--jobs', '3');
  await expect.poll(() => shop.has('../1-1') && shop.has('../1-2'), SOON).toBe(true);
  const following = shop.pilot('logs', '-f');
  await once(following.stdout, 'data');
  shop.write({ '../seen': '' });
  await exits(0, running);
  const results = (await following).stdout.match(/^\[.+\] Result: \w+/gm);
  expect(results.sort()).toEqual(
    ['1-1', '1-2', '1-3'].flatMap((id) => [`[${id}] Result: approve`, `[${id}] Result: completed`]),
  );

  const top = `plan-${order(shop).at(-1)}`;
  expect(
    shop
      .git('log', '--reverse', '--format=%(trailers:key=Pilot-Task,valueonly,separator=)', `main..${top}`)
      .split('\n'),
  ).toEqual(order(shop).map((task) => `plan ${task}`));
  expect(shop.git('show', `${top}:plan.md`)).not.toContain('[ ]');
  const gated = shop.events('gate_finished').flatMap(({ result }) => (result.passed ? result.tree : []));
  expect(gated).toEqual(
    expect.arrayContaining(order(shop).map((task) => shop.git('rev-parse', `plan-${task}^{tree}`))),
  );
  const at = (type: string, task: string) => shop.events(type).find((event) => event.task === task).at;
  expect(at('task_started', '1-3') >= at('task_finished', '1-1')).toBe(true);
  expect(shop.read('docs/private/plans/files/plan/report-1.html')).toContain('lane 2 implementer');
});

itInSoak('catches two lanes that pass alone and fail together, when the second joins', async () => {
  const config = { gate: { commands: ['test ! -e 1-1.txt || test ! -e 1-2.txt'] } };
  const shop = project({ plan: apart('One', 'Two'), config });
  expect(await exits(2, shop.run('-jobs=2'))).toMatch(/is replayed on.+gate_failed/s);
  expect((await states(shop)).sort()).toEqual(['done', 'stopped']);

  shop.setScript([{ step: 'rework', expect_prompt: 'The ground has moved', shell: 'mv $PILOT_TASK.txt other.txt' }]);
  await exits(0, shop.resume());
  expect(shop.events('attempt_started').at(-1)).toMatchObject({ step: 'review', task: order(shop)[1] });
});

itInSoak('holds back only what depends on a stopped task, with one lane too', async () => {
  const plan = planOf('**1-1**: Ask', '**1-2**: Follow', '**1-3**: Apart\n  - **Depends on**: none');
  const asks = { task: '1-1', step: 'implement', shell: 'echo half > half.txt', result: { status: 'escalated' } };
  const shop = project({
    plan,
    turns: [asks, { task: '1-1', step: 'implement', expect_prompt: 'Go on', shell: 'mv half.txt whole.txt' }],
  });
  await exits(2, shop.run());
  expect(await states(shop)).toEqual(['stopped', 'pending', 'done']);
  await exits(0, shop.resume('-note=Go on'));
  expect(order(shop)).toEqual(['1-3', '1-1', '1-2']);
  expect(shop.filesOn('plan-1-2')).toEqual(expect.arrayContaining(['1-2.txt', '1-3.txt', 'whole.txt']));
});

itInSoak('keeps going past what needs only a yes, and asks for it at the end', async () => {
  const escalations = [{ question: 'Blue or green?', recommended: 'Blue' }];
  const shop = project({
    plan: planOf('**1-1**: Touch the area', '**1-2**: Ask', '**1-3**: Break'),
    config: { protected: [{ name: 'db', paths: ['1-1.txt'] }] },
    turns: [
      { task: '1-2', step: 'implement', result: { status: 'escalated', escalations } },
      { task: '1-2', ...WRITE_NOTE, expect_prompt: 'take the option that you recommended' },
      { task: '1-2', step: 'review', result: { ...requestChanges({ needs_human: true }), verdict: 'comment' } },
      { task: '1-3', step: 'implement', shell: 'touch broken' },
    ],
  });
  await exits(2, shop.run('--keep-going'));
  const reasons = async () =>
    (await shop.status()).stops.map(({ reason, carried }) => `${reason}${carried ? ' carried' : ''}`);
  expect(await reasons()).toEqual([
    'gate_failed',
    'protected_area carried',
    'escalated carried',
    'review_question carried',
  ]);
  await exits(2, shop.pilot('drop', '1-3'));
  expect(await exits(2, shop.run())).toMatch(/Needs you at task 1-1.+-allow=/s);
  expect(shop.read('docs/private/plans/files/plan/report-1.html')).toMatch(
    /waiting for you.+protected area.+Tasks done/s,
  );
  shop.git('init', '--quiet', '--bare', '../origin.git');
  shop.git('remote', 'add', 'origin', join(shop.dir, 'origin.git'));
  expect(await exits(1, shop.pilot('publish', '--push-only'))).toContain('3 points that still need you');

  await exits(2, shop.resume());
  await exits(0, shop.run('-approve'));
  expect(await reasons()).toEqual([]);
});
