import { expect } from 'vitest';
import { shippedPath } from '../../../src/support/shipped.js';
import { demoProject } from '../../crashes/night.js';
import { exits, type Project, type Scene, stepsOf } from '../../support/project.js';
import { cleanEngineAfterTest, engineEnv } from '../../support/sandboxes.js';
import type { Forwarder } from './forwarder.js';

export const PATIENTLY = { timeout: 300_000, interval: 250 };

/** An implementer that hangs at its first try, and at its second finishes only if the first one's file is there. */
export const SECOND_TRY: Scene['turns'] = [
  {
    step: 'implement',
    shell: 'if [ -e first.txt ]; then echo 2 > second.txt; else echo 1 > first.txt; tail -f /dev/null; fi',
  },
];

/** Drops the connection of a `SECOND_TRY` project once its agent has written, and keeps it down until pilot waits. */
export async function survivesDrop(shop: Project, link: Forwarder, hasWritten: () => Promise<boolean>) {
  const running = shop.run();
  let output = '';
  running.all.on('data', (chunk) => {
    output += chunk;
  });
  await expect.poll(hasWritten, PATIENTLY).toBe(true);
  link.cut();
  try {
    await expect.poll(() => output, PATIENTLY).toMatch(/The container engine could not|could not reach the cluster/);
  } finally {
    link.mend();
  }
  await exits(0, running);
  expect(stepsOf(shop)).toEqual(['implement implementer', 'implement implementer', 'review reviewer']);
  expect(shop.filesOn('plan-1-1')).toEqual(expect.arrayContaining(['first.txt', 'second.txt']));
}

const DEMO_RUN = ['run', 'plan.md', '--script', shippedPath('examples/demo-script.toml')];
const DEMO_GATE = { commands: ['npm test'] };

const treesOf = (shop: Project) => ['1-1', '1-2', '1-3'].map((id) => shop.git('rev-parse', `plan-${id}^{tree}`));

/** Runs the demo plan, and returns its trees. The config is left uncommitted, so that trees compare across runtimes. */
export async function demoTrees({ config, env }: Scene = {}) {
  const shop = demoProject('host', env);
  shop.setConfig({ gate: DEMO_GATE, ...config });
  if (env?.DOCKER_HOST) cleanEngineAfterTest(shop.dataDir);
  await exits(0, shop.pilot(...DEMO_RUN));
  return treesOf(shop);
}

/** A scene on the Docker or Podman that the tests point at. */
export const onEngine = () => ({
  env: engineEnv as Record<string, string>,
  config: { sandbox: { runtime: 'docker' } },
});
