import { expect, it } from 'vitest';
import { exits, project, SOON, stepsOf, WRITE_NOTE } from '../support/project.js';
import { seededRandom } from '../support/random.js';
import { containersOf, describeWithEngine, dockerRuntime, sandboxSpec, testEngine } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { killAtRandom } from './night.js';

itInSoak('runs two plans of one repository side by side', async () => {
  const shop = project({ turns: [{ ...WRITE_NOTE, delay: '2s' }] });
  shop.write({ 'other.md': shop.read('plan.md') });
  await Promise.all([exits(0, shop.run()), exits(0, shop.pilot('run', 'other.md', '--script', shop.script))]);
  expect(shop.branches()).toEqual(['main', 'other-1-1', 'other-base', 'plan-1-1', 'plan-base']);
});

describeWithEngine('in containers', () => {
  itInSoak('finishes the demo plan after kills at random moments', { timeout: 400_000 }, async () => {
    expect((await killAtRandom('docker', seededRandom(1), 4)).kills).toBe(4);
  });

  itInSoak('loses only the step in progress when its container is removed', async () => {
    const shop = project({ runtime: 'docker', turns: [{ step: 'review', delay: '3s' }] });
    const running = shop.run();
    await expect.poll(() => shop.events('conversation_known'), SOON).toHaveLength(2);
    const engine = await testEngine();
    for (const { Id } of await containersOf(shop.dataDir)) await engine.getContainer(Id).remove({ force: true });

    await exits(0, running);
    expect(stepsOf(shop).filter((step) => step.startsWith('implement'))).toHaveLength(1);
    expect(shop.filesOn('plan-1-1')).toContain('1-1.txt');
  });

  it("sweeps up one plan's leftovers, and nobody else's", async () => {
    const [dataDir, strangersDir] = [scratchDir(), scratchDir()];
    const [runtime, strangers] = [await dockerRuntime({ dataDir }), await dockerRuntime({ dataDir: strangersDir })];
    const { key } = sandboxSpec();
    await Promise.all([
      runtime.open(sandboxSpec()),
      runtime.openFresh(sandboxSpec()),
      runtime.openFresh(sandboxSpec({ key: { ...key, plan: 'other' } })),
      strangers.openFresh(sandboxSpec()),
    ]);
    await runtime.sweep(key.project, key.plan);

    const left = async (dir: string) =>
      (await containersOf(dir)).map(({ Labels, State }) => `${Labels['koryluspilot.plan']} ${State}`).sort();
    expect(await left(dataDir)).toEqual(['other running', 'plan exited']);
    expect(await left(strangersDir)).toEqual(['plan running']);
  });
});
