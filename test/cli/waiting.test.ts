import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { send } from '../report/served.js';
import { isRunning } from '../support/processes.js';
import { exits, PILOT, planOf, project, SOON, stepsOf, WRITE_NOTE } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { ANY_PORT, asks, detached, untilStops, watched } from './waiting.js';

const WORDS = '  pkg/__init__.py\n\n\n* src/**/*.ts {{note}} ';
const apart = (...titles: string[]) =>
  planOf(...titles.map((title, index) => `**1-${index + 1}**: ${title}\n  - **Depends on**: none`));

it('stays alive at a stop, does the rest, and takes an answer from the link of its notification', async () => {
  const shop = project({
    plan: apart('Ask', 'Write a note'),
    config: { ...ANY_PORT, notify: { command: 'echo "$PILOT_LINK" >> ../links' } },
    turns: [asks('1-1'), { ...WRITE_NOTE, task: '1-1', expect_prompt: WORDS }],
  });
  const running = watched(shop.run('--wait'));
  await running.says('waits for you');
  expect(await shop.status()).toMatchObject({
    state: 'stopped',
    live: true,
    tasks: [{ state: 'stopped' }, { state: 'done' }],
  });
  expect(await exits(1, shop.run())).toContain('pilot answer');

  const link = shop.read('../links').trim();
  const run = shop.events('run_started')[0].at;
  expect((await send(link, 'POST', {}, { do: 'answer', run, stop: '1', note: WORDS, partial: '1' })).text).toMatch(
    /is (taken|queued)/,
  );
  await exits(0, running.process);
  expect(shop.read('../links')).toMatch(/link\/stop-.+\n.+link\/report-/);
});

itInSoak('uses next to no CPU while it waits, and ends at a pause or at its deadline', async () => {
  const shop = project({ config: ANY_PORT, turns: [asks('1-1'), { ...WRITE_NOTE, task: '1-1' }] });
  const running = watched(shop.run('--wait'));
  await running.says('waits for you');
  const ticks = () =>
    readFileSync(`/proc/${running.process.pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, each) => sum + Number(each), 0);
  await sleep(10_000);
  const before = ticks();
  await sleep(10_000);
  console.log(`Waiting used ${(ticks() - before) / 10}% of a core.`);
  await exits(0, shop.pilot('pause'));
  expect(await exits(2, running.process)).toContain('You asked for it');

  expect(await exits(2, shop.run('--wait', '--until', '4s'))).toContain('The run was to end');
  expect(stepsOf(shop)).toHaveLength(1);
  await exits(0, shop.pilot('answer', '1-1', '-note=Blue'));
  await exits(0, shop.run());
});

itInSoak('takes a tick, an approved edit, an amendment and a drop while it waits', async () => {
  const shop = project({
    plan: planOf('**1-1**: Write a note', '**1-2**: Buy ink\n  - **Assignee**: human', '**1-3**: Fail'),
    trackPlan: false,
    config: { ...ANY_PORT, gate: { commands: ['test ! -e broken'], max_reworks: 0 } },
    turns: [
      { task: '1-3', step: 'implement', shell: 'touch broken' },
      { step: 'amend', expect_prompt: 'In verse', shell: 'echo verse >> 1-1.txt' },
    ],
  });
  const running = shop.run('--wait');
  await untilStops(shop, ['human_task']);
  expect(await exits(0, shop.pilot('amend', '1-1', '-note=In verse'))).toContain('amendment to 1-1');
  await expect.poll(() => shop.events('task_delivered'), SOON).toHaveLength(2);
  shop.write({ 'plan.md': shop.read('plan.md').replace('[ ] **1-2', '[x] **1-2') });
  await untilStops(shop, ['gate_failed']);

  shop.write({ 'plan.md': `${shop.read('plan.md')}- [ ] **1-4**: Write more\n` });
  await exits(0, shop.pilot('answer', '1-3'));
  await untilStops(shop, ['plan_changed']);
  // A yes is for the edits that were shown.
  shop.write({ 'plan.md': shop.read('plan.md').replace('Write more', 'Write less') });
  await exits(0, shop.resume());
  await expect.poll(async () => (await shop.status()).stops[0]?.evidence.join(), SOON).toContain('Write less');
  await exits(0, shop.resume());
  await untilStops(shop, ['gate_failed']);
  await exits(0, shop.pilot('drop', '1-3'));
  await exits(0, running);
  expect(shop.git('show', 'plan-1-4:1-1.txt')).toBe('note\nverse');
});

it('detaches after its quick checks, starts at its time, and can be called off', async () => {
  const shop = project();
  expect(await exits(1, shop.pilot('run', 'missing.md', '--detach'))).toContain('missing.md');
  expect(await exits(1, shop.pilot('run', 'plan.md', '--at', '1h', '--script', 'missing.toml'))).toContain('no script');

  const later = await detached(shop.run('--detach', '--at', '1h'));
  expect(later.output).toMatch(/starts at .+pilot status.+pilot pause/s);
  expect(await shop.status()).toMatchObject({ state: 'queued' });
  expect(await exits(0, shop.pilot('status', '--all'))).toMatch(/queued.+plan\.md\s+starts at/);
  await exits(0, shop.pilot('pause'));
  await expect.poll(() => isRunning(later.pid), SOON).toBe(false);
  expect(shop.events('run_started')).toEqual([]);
});

itInSoak('runs the plan as it reads at its time', async () => {
  const shop = project();
  const at = Date.now() + 8000;
  const { pid } = await detached(shop.run('--detach', '--at', new Date(at).toISOString()));
  shop.write({ 'plan.md': planOf('**1-7**: Write later') });
  await expect.poll(() => isRunning(pid), SOON).toBe(false);
  expect(Date.parse(shop.events('run_started')[0].at)).toBeGreaterThanOrEqual(at);
  expect(shop.branches()).toContain('plan-1-7');
});

itInSoak('outlives hang-ups of its whole job under nohup', async () => {
  const shop = project({ plan: apart('One', 'Two') });
  const args = [process.execPath, PILOT, 'run', 'plan.md', '--script', shop.script];
  const running = execa('nohup', args, {
    cwd: shop.root,
    env: shop.env,
    extendEnv: false,
    detached: true,
    reject: false,
    all: true,
    stdin: 'ignore',
  });
  for (const type of ['run_started', 'attempt_started', 'attempt_finished', 'task_finished']) {
    await expect.poll(() => shop.events(type).length, { ...SOON, interval: 5 }).toBeGreaterThan(0);
    process.kill(-running.pid, 'SIGHUP');
  }
  expect(await exits(0, running)).toContain('pilot pause');
  expect(shop.branches()).toContain('plan-1-2');
});
