import { expect, it } from 'vitest';
import { adapters } from '../../src/agents/adapters.js';
import { MADE_UP_LOGINS } from '../support/logins.js';
import { expectClearError, verdicts } from '../support/newcomer.js';
import { project } from '../support/project.js';
import { containersOf, dockerRuntime, sandboxSpec, sh } from '../support/sandboxes.js';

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
