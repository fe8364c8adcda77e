import { execa } from 'execa';
import { expect, test } from 'vitest';
import { existingRepository, verdicts } from '../support/newcomer.js';
import { exits, newUser } from '../support/project.js';
import { testImage } from '../support/sandboxes.js';
import { INSTALLING } from './scene.js';

test.each([
  ['pnpm', 'pnpm@10', 'pnpm'],
  ['Yarn 1', 'yarn@1', 'yarn'],
  ['Yarn', '@yarnpkg/cli-dist@4', 'yarn'],
  ['Bun', 'bun@1', 'bun'],
])("init's config for %s installs that manager and a dependency, and passes its gate", async (name, spec, program) => {
  const manifest = { scripts: { test: 'node -e "require(\'ms\')"' }, dependencies: { ms: '^2' } };
  const shop = existingRepository(
    { '.gitignore': 'node_modules\n.yarn\n.pnp.*\n', 'package.json': JSON.stringify(manifest) },
    newUser('docker', INSTALLING),
  );
  const yarn = { YARN_NPM_REGISTRY_SERVER: INSTALLING.npm_config_registry, YARN_ENABLE_TELEMETRY: '0' };
  const ownRegistry = name === 'Yarn 1' ? ['--registry', INSTALLING.npm_config_registry, '--non-interactive'] : [];
  await execa('npx', ['--yes', '--package', spec, program, 'install', ...ownRegistry], {
    cwd: shop.root,
    env: { ...shop.env, ...(name === 'Yarn' ? yarn : {}) },
    extendEnv: false,
    stdin: 'ignore',
  });
  shop.git('add', '--all');
  shop.git('commit', '--quiet', '--message', 'Lock the dependencies');

  expect(await exits(0, shop.pilot('init', '--image', testImage))).toContain(`Found ${name}.`);
  const doctor = await shop.pilot('doctor', '--json');
  expect(verdicts(doctor), doctor.stdout).toEqual(expect.arrayContaining(['ok setup', 'ok gate']));
});
