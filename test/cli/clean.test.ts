import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { labelled, ownerOf } from '../../src/sandbox/docker/labels.js';
import { tryLock } from '../../src/support/lock.js';
import { expectClearError } from '../support/newcomer.js';
import { exits, project } from '../support/project.js';
import { containersOf, describeWithEngine, dockerRuntime, sandboxSpec, testEngine } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

itInSoak("removes a stopped plan's clones, but not under a run, and the plan still goes on", async () => {
  const shop = project({ turns: [{ step: 'review', fault: 'unauthorized' }, { step: 'review' }] });
  await exits(2, shop.run());
  const clones = join(shop.dataDir, 'shop/sandboxes/plan');

  const running = await tryLock(join(shop.root, '.git/koryluspilot/plan'));
  expectClearError(await shop.pilot('clean').finally(running.release), 'pilot pause');
  expect(readdirSync(clones)).not.toEqual([]);

  expect(await exits(0, shop.pilot('clean', 'plan.md'))).toContain('2 clones outside containers, for plan.md');
  expect(existsSync(clones)).toBe(false);
  await exits(0, shop.resume());
  expect(shop.filesOn('plan-1-1')).toContain('1-1.txt');
});

describeWithEngine('with an engine', () => {
  itInSoak("removes containers and snapshots, and no branch, report, sign-in or other project's sandbox", async () => {
    const shop = project({ runtime: 'docker' });
    await exits(0, shop.run());
    const key = { project: 'blog', plan: 'plan', lane: 0, role: 'implementer' };
    await (await (await dockerRuntime({ dataDir: shop.dataDir })).open(sandboxSpec({ key, signIn: 'me' }))).close();
    const [branches, { report }] = [shop.branches(), await shop.status()];

    expect(await exits(0, shop.pilot('clean', '--all'))).toContain('2 containers, 1 snapshot');

    const [docker, filters] = [await testEngine(), labelled({ owner: ownerOf(shop.dataDir) })];
    expect(await containersOf(shop.dataDir)).toMatchObject([{ Labels: { 'koryluspilot.project': 'blog' } }]);
    expect(await docker.listImages({ filters })).toEqual([]);
    expect((await docker.listVolumes({ filters })).Volumes).toHaveLength(1);
    expect(shop.branches()).toEqual(branches);
    expect(shop.has(report.replace(shop.root, ''))).toBe(true);
  });
});
