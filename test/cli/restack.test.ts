import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { request } from 'undici';
import { expect } from 'vitest';
import { serve } from '../report/served.js';
import { exits, type Project, project, stepsOf, TWO_TASKS, WRITE_NOTE } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { commitOn, notesOn, THREE } from './restacking.js';

const attemptsAt = (shop: Project, task: string) =>
  shop.events('attempt_started').filter((event) => event.task === task).length;

itInSoak('redoes a middle task and keeps the later one, with no agent for that', async () => {
  const again = {
    task: '1-2',
    step: 'implement',
    expect_prompt: ['In verse', 'Start afresh'],
    shell: 'echo verse > poem.txt',
  };
  const shop = project({ plan: THREE, turns: [{ task: '1-2', ...WRITE_NOTE }, again] });
  await exits(0, shop.run());
  commitOn(shop, 'plan-1-2', { 'mine.txt': 'mine\n' });
  const before = shop.git('rev-parse', 'plan-1-2');
  const told = await exits(0, shop.pilot('redo', '1-2', '-note=In verse'));
  expect(told).toContain('Commits made by hand leave the stack with: 1-2.');
  const [, wayBack = ''] = /git (branch .+)/.exec(told) ?? [];
  await exits(0, shop.run());

  expect(notesOn(shop, 'plan-1-3')).toEqual(['1-1.txt', '1-3.txt', 'poem.txt']);
  expect([attemptsAt(shop, '1-2'), attemptsAt(shop, '1-3')]).toEqual([4, 2]);
  expect((await shop.status()).tasks.map(({ labels }) => labels)).toEqual([[], [], []]);
  shop.git(...wayBack.split(' '));
  expect(shop.git('rev-parse', 'plan-1-2-earlier')).toBe(before);
  expect(await exits(1, shop.pilot('drop', '9'))).toContain('Name one of: 1-1, 1-2, 1-3');
});

itInSoak(
  'hands a conflict to the implementer once, has the result reviewed, and moves no branch that is checked out',
  async () => {
    const shop = project({
      turns: [
        { step: 'rework', expect_prompt: ['These files conflict', '- 1-1.txt'] },
        { step: 'rework', shell: 'printf "theirs\\nnote\\n" > 1-1.txt' },
      ],
    });
    await exits(0, shop.run());
    commitOn(shop, 'main', { '1-1.txt': 'theirs\n' });
    expect(await exits(2, shop.pilot('sync'))).toMatch(/gate: conflict.+markers left: 1-1.txt/s);
    expect(shop.git('show', 'plan-1-1-wip:1-1.txt')).toContain('<<<<<<<');
    expect(shop.git('show', 'plan-1-1:1-1.txt')).toBe('note');

    shop.git('switch', '--quiet', 'plan-1-1');
    const held = await exits(2, shop.resume());
    expect(held).toContain('plan-1-1 is checked out');
    expect(held).not.toContain('Finished 1 task');
    shop.git('switch', '--quiet', 'main');
    await exits(0, shop.resume());
    expect(stepsOf(shop).slice(2)).toEqual(['rework implementer', 'rework implementer', 'review reviewer']);
    expect([shop.subjects('main..plan-1-1'), shop.git('show', 'plan-1-1:1-1.txt')]).toEqual([
      ['Write a note'],
      'theirs\nnote',
    ]);
  },
);

itInSoak('shows what each edit of the plan will do, and does it on approval', async () => {
  const shop = project({ plan: THREE, trackPlan: false });
  await exits(0, shop.run());
  shop.write({
    'plan.md': '# A plan\n\n## Tasks\n\n- [ ] **1-0**: Zero\n- [x] **1-3**: Three, reworded\n- [ ] **1-2**: Two\n',
  });
  const shown = await exits(2, shop.run());
  for (const effect of [
    '1-0 is new',
    '1-1 is deleted. Its work stays',
    '1-3 is reworded',
    '1-3, 1-2 have changed places',
    '1-2 is unticked',
  ]) {
    expect(shown).toContain(effect);
  }
  await exits(0, shop.resume());
  expect(
    shop
      .events('task_finished')
      .slice(3)
      .map(({ task }) => task),
  ).toEqual(['1-2', '1-3', '1-0']);
  expect(notesOn(shop, 'plan-1-0')).toHaveLength(4);
  expect(shop.read('plan.md')).not.toContain('[ ]');
  await exits(0, shop.run());
});

itInSoak('brings a dropped task back below those that depend on it', async () => {
  const shop = project({ plan: TWO_TASKS });
  await exits(0, shop.run());
  expect(await exits(0, shop.pilot('drop', '1-1'))).toContain('The plan puts 1-2 after 1-1');
  expect((await shop.status()).state).toBe('awaiting_check');
  await exits(0, shop.pilot('redo', '1-1'));
  expect((await shop.status()).state).toBe('paused');
  await exits(0, shop.run());
  expect([notesOn(shop, 'plan-1-1'), notesOn(shop, 'plan-1-2')]).toEqual([['1-1.txt'], ['1-1.txt', '1-2.txt']]);
});

itInSoak("merges by the report's commands after an edit of a tracked plan, and keeps that edit", async () => {
  const shop = project();
  await exits(0, shop.run());
  shop.write({ 'plan.md': TWO_TASKS });
  await exits(2, shop.run());
  expect(await exits(1, shop.pilot('drop', '1-1'))).toContain('A change to the plan waits for you');
  await exits(0, shop.resume());

  const page = readFileSync((await shop.status()).report, 'utf8');
  const [, commands = ''] = /To take all of it:<\/p><pre class="command">([^<]+)/.exec(page) ?? [];
  await execa('sh', ['-ec', commands], { cwd: shop.root, env: shop.env, extendEnv: false });
  expect(notesOn(shop, 'main')).toEqual(['1-1.txt', '1-2.txt']);
  expect(shop.read('plan.md')).toBe(TWO_TASKS.replaceAll('[ ]', '[x]'));
});

itInSoak('drops a task that is chosen in the report', async () => {
  const shop = project({ plan: TWO_TASKS });
  await exits(0, shop.run());
  const url = await serve(shop);
  expect(await (await request(url)).body.text()).toMatch(/value="drop"[^>]*>Drop it/);
  await request(url, { method: 'POST', body: 'version=1&partial=1&fate:1-1:0=drop' });
  await exits(0, shop.run());
  expect(notesOn(shop, 'plan-1-2')).toEqual(['1-2.txt']);
  expect((await shop.status()).tasks.map(({ state }) => state)).toEqual(['dropped', 'done']);
});

itInSoak('tells the agent of a drop, and does not take a conflict that it leaves alone as settled', async () => {
  const shop = project({
    plan: TWO_TASKS,
    turns: [
      { task: '1-2', step: 'implement', shell: 'echo more >> 1-1.txt; echo note > 1-2.txt' },
      { step: 'rework', expect_prompt: ['The person has dropped these tasks', '- 1-1 Write a note'] },
      { step: 'rework', shell: 'rm 1-1.txt' },
    ],
  });
  await exits(0, shop.run());
  expect(await exits(2, shop.pilot('drop', '1-1'))).toMatch(
    /conflict.+Untouched, or with conflict markers left: 1-1.txt/s,
  );
  await exits(0, shop.resume());
  expect(shop.filesOn('plan-1-2').filter((path) => path.endsWith('.txt'))).toEqual(['1-2.txt']);
});
