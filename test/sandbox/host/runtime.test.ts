import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hostRuntime, sandboxSpec, sh } from '../../support/sandboxes.js';
import { scratchDir } from '../../support/scratch.js';
import { processContract } from '../process-contract.js';
import { daemon, runtimeContract } from '../runtime-contract.js';

describe('the host runtime', () => {
  runtimeContract(hostRuntime);
  processContract('host');

  it('passes on what toolchains need, and none of the person’s secrets', async () => {
    const home = scratchDir();
    mkdirSync(join(home, '.rustup'));
    const env = { HOME: home, TZ: 'Asia/Tokyo', PYENV_ROOT: '/pythons', GITHUB_TOKEN: 'hush', SSH_AUTH_SOCK: '/hush' };
    const { stdout } = await sh(await (await hostRuntime({ env })).open(sandboxSpec()), 'env');
    const lines = stdout.split('\n');
    expect(lines).toEqual(
      expect.arrayContaining(['TZ=Asia/Tokyo', 'PYENV_ROOT=/pythons', `RUSTUP_HOME=${home}/.rustup`]),
    );
    expect(lines).not.toContain(`HOME=${home}`);
    expect(stdout).not.toMatch(/hush|VITEST/);
  });

  it('keeps its files under the data folder, whatever the names in the key', async () => {
    const parent = scratchDir();
    const dataDir = join(parent, 'data');
    const runtime = await hostRuntime({ dataDir });
    const plain = await runtime.open(sandboxSpec({ signIn: 'me' }));
    expect(plain.paths.clone).toBe(join(dataDir, 'shop/sandboxes/plan/0/implementer/clone'));
    expect(plain.paths.agentHome).toBe(join(dataDir, 'sign-ins/me'));
    await runtime.open(sandboxSpec({ key: { project: '..', plan: '../..', lane: 0, role: '' }, signIn: '../../me' }));
    expect(readdirSync(parent)).toEqual(['data']);
  });

  it('does not wait for a process that it cannot trace, even one that holds stdout', async () => {
    const { stdout } = await sh(await (await hostRuntime()).open(sandboxSpec()), 'node', { stdin: daemon('{}') });
    expect(stdout).toMatch(/^[1-9]\d+\n$/);
    expect(process.kill(Number(stdout), 'SIGKILL')).toBe(true);
  });
});
