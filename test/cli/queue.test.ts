import { expect, it } from 'vitest';
import { send, serve } from '../report/served.js';
import { exits, planOf, project, SOON, WRITE_NOTE } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { ANY_PORT, asks, untilStops } from './waiting.js';

const files = { 'b.md': planOf('**2-1**: Write a poem'), 'c.md': planOf('**3-1**: Write a song') };
const queued = (shop, ...args: string[]) => shop.pilot('run', 'plan.md', ...args, '--script', shop.script);

it('checks every plan before the first starts', async () => {
  const shop = project({ files });
  expect(await exits(1, queued(shop, 'b.md', 'missing.md'))).toContain('missing.md');
  expect(await exits(1, queued(shop, 'b.md', '-note=Hi'))).toContain('is for one plan');
  expect(await exits(1, queued(shop, '--stack'))).toContain('several plans');
  expect(shop.events('run_started')).toEqual([]);
});

itInSoak('goes on past a plan that stops, on the same quota, and lists what needs the person first', async () => {
  const shop = project({ files, runName: 'b', turns: [{ ...asks('1-1'), usage: { five_hour: 89, resets_in: '8s' } }] });
  expect(await exits(2, queued(shop, 'b.md'))).toMatch(/The queue:\s+plan.md +stopped, and needs you\s+b.md +finished/);
  expect(shop.events('wait_started')).toMatchObject([{ wait: { kind: 'quota' } }]);
  expect(shop.filesOn('b-2-1')).not.toContain('1-1.txt');

  const { plans } = JSON.parse((await shop.start(['status', '--all', '--json'], shop.home)).stdout);
  expect(plans).toMatchObject([
    { plan: 'plan.md', repository: shop.root, state: 'stopped', needs: ['1-1: implementer needs your decision.'] },
    { plan: 'b.md', state: 'awaiting_check', done: 1, total: 1 },
  ]);
  const url = await serve(shop);
  expect((await send(url)).text).toContain('1 other plan on this machine, 1 waiting for you');
  expect((await send(`${url}plans/${plans[0].key}/`)).text).toContain('Blue or green?');
  expect(await exits(1, queued(shop, 'b.md', '--stack'))).toContain('cannot start on plan.md');
});

itInSoak('remembers the plans that a queue did not reach, and what they stand on', async () => {
  const shop = project({ files, turns: [asks('1-1'), { ...WRITE_NOTE, task: '1-1' }] });
  const advice = `pilot run plan.md b.md --stack --script ${shop.script}`;
  expect(await exits(2, queued(shop, 'b.md', '--stack'))).toContain(`Go on with all of it:\n  ${advice}`);
  expect(await exits(1, shop.pilot('run', 'b.md'))).toContain(advice);
  expect(await exits(1, shop.pilot('answer', '1-1', 'Blue, please'))).toContain("-note='Blue, please'");
  expect(await exits(0, shop.pilot('answer', '1-1', '-note=Blue'))).toMatch(/Stop 1: .*Blue or green/);
  expect(await exits(1, shop.pilot('answer', '1-1', '-note=Green'))).toContain('Another reply to this stop is queued');

  expect(await exits(0, shop.pilot('run'))).not.toContain('Go on with all of it');
  expect(shop.git('rev-parse', 'b-2-1^')).toBe(shop.git('rev-parse', 'plan-1-1'));
});

itInSoak('carries out an amendment to a plan that finished while an earlier one waited', async () => {
  const shop = project({
    files: { 'b.md': planOf('**1-1**: Write a poem') },
    plan: planOf('**1-1**: Write a note', '**1-2**: Write another'),
    config: ANY_PORT,
    turns: [asks('1-2'), { ...WRITE_NOTE, task: '1-2' }, { step: 'amend', shell: 'echo more > amended.txt' }],
  });
  const running = queued(shop, 'b.md', '--wait');
  const stateOfB = async () => JSON.parse((await shop.pilot('status', 'b.md', '--json')).stdout || '{}');
  await expect.poll(stateOfB, SOON).toMatchObject({ state: 'awaiting_check', live: false });
  expect(await exits(1, shop.pilot('amend', '1-1', '-note=More'))).toContain('plan.md or b.md');
  await exits(0, shop.pilot('amend', '1-1', 'b.md', '-note=More'));
  // Its first conversation lies in the lane that the stopped task holds.
  await exits(0, shop.pilot('amend', '1-1', 'plan.md', '-note=More'));
  await expect.poll(() => shop.filesOn('plan-1-1'), SOON).toContain('amended.txt');
  await exits(0, shop.pilot('answer', '1-2', '-note=Blue'));
  await exits(0, running);
  expect(shop.filesOn('b-1-1')).toContain('amended.txt');
  expect(shop.events('attempt_finished').filter(({ outcome }) => outcome.kind === 'failed')).toEqual([]);
});

itInSoak('with --stack starts each plan on the one before, and waits for it', async () => {
  const shop = project({
    files,
    config: { ...ANY_PORT, base_branch: 'main' },
    turns: [asks('1-1'), { ...WRITE_NOTE, task: '1-1' }],
  });
  expect(await exits(2, queued(shop, 'b.md', '--stack'))).toContain('b.md is not started: it stands on plan.md');
  const running = queued(shop, 'b.md', '--stack', '--wait');
  await untilStops(shop, ['escalated']);
  await expect.poll(async () => (await shop.status()).live, SOON).toBe(true);
  expect(await exits(0, shop.pilot('status', 'b.md'))).toContain('starts after plan.md');
  await exits(0, shop.pilot('answer', '1-1', '-note=Blue'));
  await exits(0, running);
  expect(shop.git('rev-parse', 'b-2-1^')).toBe(shop.git('rev-parse', 'plan-1-1'));

  shop.git('merge', '--quiet', '--squash', 'plan-1-1');
  shop.git('commit', '--quiet', '--message', 'Take the note');
  shop.git('branch', '--delete', '--force', 'plan-1-1');
  await exits(0, shop.pilot('sync', 'b.md'));
  expect(shop.git('rev-parse', 'b-2-1^')).toBe(shop.git('rev-parse', 'main'));
});

itInSoak('with --wait takes an answer to an earlier plan while a later one works, and never runs both', async () => {
  const shop = project({
    files,
    config: ANY_PORT,
    turns: [asks('1-1'), { ...WRITE_NOTE, task: '1-1' }, { ...WRITE_NOTE, task: '2-1', delay: '8s' }],
  });
  const running = queued(shop, 'b.md', '--wait');
  const eventsOf = (name: string) =>
    shop.has(`.git/koryluspilot/${name}/journal.jsonl`)
      ? shop
          .read(`.git/koryluspilot/${name}/journal.jsonl`)
          .split('\n')
          .slice(0, -1)
          .map((line) => ({ ...JSON.parse(line), plan: name }))
      : [];
  await expect.poll(() => eventsOf('b').some(({ type }) => type === 'attempt_started'), SOON).toBe(true);
  expect(await exits(0, shop.pilot('answer', '1-1', '-note=Blue'))).toContain('is taken');
  await exits(0, running);
  const steps = [...eventsOf('plan'), ...eventsOf('b')]
    .filter(({ type }) => type.startsWith('attempt_'))
    .sort((a, b) => a.at.localeCompare(b.at));
  expect(steps.map(({ plan }) => plan).join(' ')).toBe('plan plan b b plan plan plan plan b b');
});
