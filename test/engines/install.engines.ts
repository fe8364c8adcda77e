import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { testImage } from '../support/sandboxes.js';
import { copyOfPilot, INSTALLING } from './scene.js';

test.each(['npm pack', 'a git URL'])('installed from %s, pilot runs the demo and a plan elsewhere', async (source) => {
  const shop = project({ runtime: 'docker', env: INSTALLING });
  const [checkout, prefix] = [join(shop.dir, 'checkout'), join(shop.dir, 'prefix')];
  const run = (cwd: string, program: string, ...args: string[]) =>
    execa(program, args, { cwd, env: shop.env, extendEnv: false, stdin: 'ignore' });
  copyOfPilot(checkout);
  await run(checkout, 'sh', '-c', 'git init -q && git add --all && git commit -qm Copy');

  let spec = `git+file://${checkout}`;
  if (source === 'npm pack') {
    await run(checkout, 'sh', '-c', 'npm ci --ignore-scripts && npm pack --pack-destination ..');
    spec = join(shop.dir, readdirSync(shop.dir).find((name) => name.endsWith('.tgz')) ?? '');
  }
  await run(shop.dir, 'npm', 'install', '--global', '--loglevel=error', '--prefix', prefix, spec);
  await run(shop.dir, 'rm', '-rf', checkout);
  // It fails if any dependency is missing or has the wrong version.
  await run(shop.dir, 'npm', 'ls', '--global', '--all', '--prefix', prefix);

  const demo = await run(shop.dir, join(prefix, 'bin/pilot'), 'demo', '--image', testImage);
  expect(demo.stdout).toMatch(/Using Docker.+plan-1-3 +on plan-1-2/s);
  await run(shop.root, join(prefix, 'bin/koryluspilot'), 'run', 'plan.md', '--script', shop.script);
  expect(shop.filesOn('plan-1-1')).toContain('1-1.txt');

  await run(shop.root, 'rm', 'koryluspilot.toml');
  expect((await run(shop.root, join(prefix, 'bin/pilot'), 'init')).stdout).toContain('Wrote koryluspilot.toml');
});
