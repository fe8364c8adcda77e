import { expect, it } from 'vitest';
import { adapters } from '../../src/agents/adapters.js';
import { parseConfig } from '../../src/config/parse.js';
import { MADE_UP_LOGINS } from '../support/logins.js';
import { expectClearError, verdicts } from '../support/newcomer.js';
import { exits, project } from '../support/project.js';
import { containersOf, dockerRuntime, sandboxSpec, sh } from '../support/sandboxes.js';
import { INSTALLING, imageWith } from './scene.js';

it('doctor names a missing sign-in and a refused host, and is content once they are mended', async () => {
  const fetch = 'git ls-remote https://packages.test:8443/a.git';
  const shop = project({ runtime: 'docker', config: { sandbox: { setup: [fetch] } } });
  expectClearError(await shop.pilot('run', 'plan.md'), '`pilot login implementer && pilot login reviewer`');
  expect(shop.has('tmp')).toBe(false);

  const runtime = await dockerRuntime({ dataDir: shop.dataDir });
  for (const [signIn, tool] of Object.entries({ implementer: 'claude', reviewer: 'codex' })) {
    const sandbox = await runtime.openFresh(sandboxSpec({ signIn }));
    const file = `${sandbox.paths.agentHome}/${adapters[tool].home.credentialFile}`;
    await sh(sandbox, `cat > ${file}`, { stdin: JSON.stringify(MADE_UP_LOGINS[tool]) });
    await sandbox.close();
  }
  expectClearError(await shop.pilot('doctor'), 'refused "packages.test:8443"', 'sandbox.allow_hosts', '1 problem ');

  shop.setConfig();
  const healthy = await shop.pilot('doctor', '--json');
  expect(healthy.exitCode, healthy.all).toBe(0);
  expect(verdicts(healthy)).toEqual(
    ['git', 'engine', 'image', 'setup', 'gate', 'sign-in implementer', 'agent implementer']
      .concat('sign-in reviewer', 'agent reviewer')
      .map((name) => `ok ${name}`),
  );
  expect(await containersOf(shop.dataDir)).toEqual([]);
});

it('doctor says that an image has no bash, and --fix adds that and a missing tool, and drops an unknown package', async () => {
  const image = await imageWith('less', 'RUN PATH=$PATH:/usr/sbin:/sbin dpkg --force-all --purge bash');
  const roles = { implementer: { tool: 'claude', auth: 'api-key' }, reviewer: { tool: 'codex', auth: 'api-key' } };
  const config = (packages: string[]) => ({ roles, sandbox: { image, packages }, gate: { commands: ['jq -n 1'] } });
  const shop = project({ runtime: 'docker', env: INSTALLING, config: config([]) });
  expectClearError(await shop.pilot('doctor'), 'has no bash', 'sandbox.packages');

  shop.setConfig(config(['no-such-package']));
  expect(await exits(0, shop.pilot('doctor', '--fix', '--yes'))).toContain('Ready.');
  expect(parseConfig(shop.read('koryluspilot.toml'), 'config').sandbox.packages).toEqual(['bash', 'jq']);
});
