import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { exits, ONE_TASK, planOf, RECORD, RECORD_COPY, stepsOf, TWO_TASKS } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { standInProject, worked } from '../support/stand-in.js';
import { workBeside } from './working-beside.js';

// A person who keeps working in their checkout.

const ASKS = { result: worked({ status: 'escalated' }) };
const implemented = (shop) => stepsOf(shop).filter((step) => step.startsWith('implement')).length;

itInSoak('ends as a calm night does, whatever git commands come between, and leaves what the person has', () =>
  workBeside(1),
);
itInSoak.each(Array.from({ length: 24 }, (_, index) => index + 2))('does so with seed %i', workBeside);

it('goes on through `git clean -xdf`, during a run and after it, with its plan, logs, reports and answers', async () => {
  const shop = standInProject({}, { trackPlan: false });
  shop.setActs({ review: [{ shell: `git -C '${shop.root}' clean -xdfq` }] });
  await exits(0, shop.run());
  shop.write({ 'docs/private/plans/files/plan/verification-1.json': '{ "comment": "" }' });
  expect([shop.git('status', '--porcelain'), shop.read(RECORD_COPY)]).toEqual(['', shop.read(RECORD)]);
  await exits(0, shop.pilot('sync'));

  shop.git('clean', '-xdfq');
  expect((await shop.pilot('logs')).stdout).toContain('1-1 implement');
  expect(await exits(0, shop.pilot('run'))).toMatch(/plan.md is gone.+The plan is verified/s);
  expect(shop.read('tmp/koryluspilot/plan/plan.md')).toBe(ONE_TASK);
  expect(shop.read('tmp/koryluspilot/plan/logs/1-1/001-implement.jsonl')).toContain('talk-implement');
  expect(shop.has('docs/private/reviews/plan-1-1-001.md')).toBe(true);
});

itInSoak('brings deleted branches back, unless they are merged, and refills a lost hub from them', async () => {
  const shop = standInProject({}, { plan: TWO_TASKS });
  await exits(0, shop.run());
  const tip = shop.git('rev-parse', 'plan-1-2');
  shop.git('merge', '--quiet', '--squash', 'plan-1-1');
  shop.git('commit', '--quiet', '--message', 'Take the first');
  shop.git('branch', '-D', 'plan-base', 'plan-1-1', 'plan-1-2');
  shop.git('gc', '--quiet', '--prune=now');
  expect((await shop.status()).deleted_branches).toEqual(['plan-base', 'plan-1-1', 'plan-1-2']);
  expect(await exits(0, shop.run())).toMatch(/brought back: plan-base, plan-1-2.+plan-1-1 +merged and deleted/s);
  expect([shop.branches(), shop.git('rev-parse', 'plan-1-2')]).toEqual([['main', 'plan-1-2', 'plan-base'], tip]);

  rmSync(join(shop.dataDir, 'shop/hub.git'), { recursive: true });
  expect(await exits(0, shop.pilot('sync'))).toContain('has it again from your branches');
  expect(shop.subjects('main..plan-1-2')).toEqual(['Write another']);
});

itInSoak('follows a repository that is moved during a run, and leaves nothing at the old place', async () => {
  const shop = standInProject({});
  const moved = join(shop.dir, 'moved');
  shop.setActs({ review: [{ shell: `mv '${shop.root}' '${moved}'` }, {}] });
  expect(await exits(0, shop.run())).toContain(`The repository has moved to ${moved}. The run goes on there.`);
  expect(existsSync(shop.root)).toBe(false);
  renameSync(moved, shop.root);
  expect([shop.filesOn('plan-1-1').includes('1-1.txt'), implemented(shop)]).toEqual([true, 1]);
});

itInSoak('says plainly that a repository is gone, when it was moved to another disk', async () => {
  const shop = standInProject({});
  const moved = join(shop.dir, 'moved');
  shop.setActs({ review: [{ shell: `cp -a '${shop.root}' '${moved}' && rm -rf '${shop.root}'` }, {}] });
  expect(await exits(1, shop.run())).toMatch(/The repository is no longer at .+\nNothing is lost[^\n]+$/);
  await exits(0, shop.start(['run'], moved));
});

itInSoak('names the damage of a journal, and goes on by the command that it gives', async () => {
  const shop = standInProject({}, { trackPlan: false });
  await exits(0, shop.run());
  const damage = (change: (text: string) => string) =>
    shop.write(Object.fromEntries([RECORD, RECORD_COPY].map((path) => [path, change(shop.read(path))])));
  damage((text) => text.replace(/.*"task_finished".*\n/, ''));
  expect(await exits(1, shop.pilot('status'))).toMatch(/lacks an event before line \d+.+`pilot run plan.md -approve`/s);
  await exits(0, shop.pilot('run', '-approve'));
  expect([(await shop.status()).tasks[0].branch, shop.read('plan.md')]).toEqual([
    'plan-1-1',
    ONE_TASK.replace('[ ]', '[x]'),
  ]);

  damage(() => '');
  shop.write({ 'plan.md': ONE_TASK });
  expect(await exits(1, shop.run())).toMatch(/is empty.+-restart/s);
  expect(await exits(0, shop.run('-restart'))).toContain('plan.2-1-1');
});

describe('a plan', () => {
  itInSoak('that is new under an old name is a new run, and one that is renamed is found', async () => {
    const shop = standInProject({}, { plan: planOf('**1-1**: Store tags') });
    await exits(0, shop.run());
    shop.git('merge', '--quiet', 'plan-1-1');
    await exits(0, shop.pilot('sync'));
    shop.write({ 'plan.md': planOf('**1-1**: Add a changelog') });
    shop.setActs({ implement: [{ shell: 'echo Tags > CHANGELOG' }] });
    expect(await exits(0, shop.run())).toContain('holds a new plan, so this is a new run, named plan.2');
    expect(shop.filesOn('plan.2-1-1')).toContain('CHANGELOG');

    shop.git('mv', 'plan.md', 'log.md');
    expect(await exits(0, shop.pilot('run', 'log.md'))).toContain('log.md is the plan that was run as plan.md');
    expect([(await shop.status()).plan, shop.calls('implement').length]).toEqual(['log.md', 2]);
  });

  itInSoak("that comes back after another branch's plan of its name has its run again", async () => {
    const shop = standInProject({ implement: [ASKS, {}] }, { plan: planOf('**1-1**: Store tags') });
    await exits(2, shop.run());
    shop.git('switch', '--quiet', '--create', 'other');
    shop.write({ 'plan.md': planOf('**1-1**: Add a changelog') });
    shop.git('commit', '--quiet', '--all', '--message', 'Plan otherwise');
    await exits(0, shop.run());
    shop.git('switch', '--quiet', 'main');
    expect(await exits(0, shop.run())).toContain('has been run before');
    expect([shop.subjects('main..plan-1-1'), shop.subjects('other..plan.2-1-1')]).toEqual([
      ['Store tags'],
      ['Add a changelog'],
    ]);
  });

  itInSoak('that is stashed as a task ends can be popped, and is then ticked', async () => {
    const shop = standInProject({});
    const edited = `${ONE_TASK}\nA remark.\n`;
    shop.write({ 'plan.md': edited });
    shop.setActs({ review: [{ shell: `git -C '${shop.root}' stash --quiet` }] });
    await exits(0, shop.run());
    shop.git('stash', 'pop', '--quiet');
    await exits(0, shop.run());
    expect([shop.read('plan.md'), implemented(shop)]).toEqual([edited.replace('[ ]', '[x]'), 1]);
  });
});

describe('what the person mends', () => {
  itInSoak('on the base is what a stopped task is gated on, after `sync`', async () => {
    const gate = { commands: ['test ! -e 1-1.txt || test -e shelf'], max_reworks: 0 };
    const shop = standInProject({}, { config: { gate, sandbox: { runtime: 'host' } } });
    expect(await exits(2, shop.run())).toContain('gate_failed');
    shop.write({ shelf: '' });
    shop.git('add', 'shelf');
    shop.git('commit', '--quiet', '--message', 'Put up a shelf');
    await shop.pilot('sync');
    await exits(0, shop.run());
    expect([shop.subjects('main..plan-1-1'), shop.git('rev-parse', 'plan-1-1^')]).toEqual([
      ['Write a note'],
      shop.git('rev-parse', 'main'),
    ]);
    expect([shop.filesOn('plan-1-1').includes('1-1.txt'), implemented(shop)]).toEqual([true, 1]);
  });

  itInSoak('on a finished branch stands, though the gate would not let an agent do it', async () => {
    const shop = standInProject({}, { files: { 'old.test.js': 'it("sells tapes", () => {});\n' } });
    await exits(0, shop.run());
    shop.git('switch', '--quiet', 'plan-1-1');
    shop.git('rm', '--quiet', 'old.test.js');
    shop.git('commit', '--quiet', '--message', 'Tapes are gone');
    shop.git('switch', '--quiet', 'main');
    await exits(0, shop.pilot('sync'));
    expect([shop.filesOn('plan-1-1').includes('old.test.js'), shop.calls('rework')]).toEqual([false, []]);
    expect(readFileSync((await shop.status()).report, 'utf8')).toMatch(
      /Changed by hand.+test_removed.+Tapes are gone/s,
    );
  });
});
