import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it, onTestFinished } from 'vitest';
import { shippedPath } from '../../src/support/shipped.js';
import { exits, project, SOON, stepsOf, TWO_TASKS } from '../support/project.js';

// These mount a file system and run an engine of their own, which takes root on Linux.
describe.skipIf(process.getuid?.() !== 0)('as root', () => {
  const implemented = (shop: ReturnType<typeof project>) =>
    stepsOf(shop).filter((step) => step.startsWith('implement'));

  it.each([
    ['the journal', (shop) => join(shop.root, '.git/koryluspilot')],
    ['the logs', (shop) => join(shop.root, 'tmp')],
    ['the hub and the clones', (shop) => shop.dataDir],
  ])('loses at most the step in progress when the disk of %s fills', async (_, folderOf) => {
    const shop = project({
      plan: TWO_TASKS,
      turns: [{ task: '1-2', step: 'implement', delay: '3s', shell: 'seq 9999 > 1-2.txt' }],
    });
    const disk = folderOf(shop);
    mkdirSync(disk, { recursive: true });
    await execa('mount', ['-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', disk]);
    onTestFinished(async () => void (await execa('umount', ['--lazy', disk])));
    const running = shop.run();
    await expect.poll(() => shop.events('conversation_known'), SOON).toHaveLength(3);
    await execa('dd', ['if=/dev/zero', `of=${disk}/filler`, 'bs=4k'], { reject: false });

    expect(await exits(1, running)).toContain('The disk is full');
    rmSync(join(disk, 'filler'));
    await exits(0, shop.run());
    expect(shop.git('show', 'plan-1-2:1-2.txt').split('\n')).toHaveLength(9999);
    expect(shop.events('attempt_started').filter(({ task }) => task === '1-1')).toHaveLength(2);
  });

  it('goes on by itself after the engine is restarted', async () => {
    const env = { PILOT_ENGINE_DIR: '/var/tmp/pilot-soak-engine' };
    const engine = (verb: string) => execa(shippedPath('.ci/engine'), [verb], { env });
    const [, host = '', image] = /DOCKER_HOST=(\S+) PILOT_TEST_IMAGE=(\S+)/.exec((await engine('start')).stdout) ?? [];
    onTestFinished(async () => void (await engine('stop')));
    const config = { sandbox: { runtime: 'docker', image } };
    const shop = project({ env: { DOCKER_HOST: host }, config, turns: [{ step: 'review', delay: '8s' }] });
    const running = shop.run();
    await expect.poll(() => shop.events('conversation_known'), { ...SOON, timeout: 300_000 }).toHaveLength(2);
    await engine('stop');
    await engine('start');

    expect(await exits(0, running)).toContain('starting the sandbox again');
    expect(implemented(shop)).toHaveLength(1);
    await execa('docker', ['--host', host, 'container', 'prune', '--force']);
  });
});
