import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openRunnerSandbox, type RunnerOptions } from '../../../src/sandbox/runner/sandbox.js';
import { SandboxFault } from '../../../src/sandbox/sandbox.js';
import { sh } from '../../support/sandboxes.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { sandboxContract } from '../contract.js';

/** Like a container's runner, this one starts in the clone and passes none of its environment on. */
function scene(): RunnerOptions & { cloneDir: string } {
  const cloneDir = join(scratchDir(), 'clones', 'my role');
  const prefix = ['sh', '-c', 'cd "$0" && exec env -i PATH="$PATH" "$@"', cloneDir];
  return { prefix, cloneDir, repoRoot: scratchDir(), env: { PATH: process.env.PATH } };
}

async function open(options: RunnerOptions) {
  const sandbox = await openRunnerSandbox(options);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

describe('a runner', () => {
  sandboxContract(async () => {
    const options = scene();
    return () => open(options);
  });

  it('learns where the clone is, and leaves no probe in it', async () => {
    const options = scene();
    writeFiles(options.cloneDir, { '.pilot-probe-from-a-killed-run': '' });
    const { paths, gateway } = await open(options);
    expect(paths).toMatchObject({ clone: options.cloneDir, private: `${options.cloneDir}/.git/pilot` });
    expect(gateway).toBeNull();
    expect(readdirSync(options.cloneDir)).toEqual([]);
  });

  it('is refused when it would work in the person’s checkout', async () => {
    const options = { ...scene(), prefix: ['env'] };
    await expect(open(options)).rejects.toThrow(`does not start its commands in ${options.cloneDir}`);
    expect([...readdirSync(options.repoRoot), ...readdirSync(options.cloneDir)]).toEqual([]);
  });

  it('runs from the repository with the host’s environment when it has no clone', async () => {
    const { repoRoot, env } = scene();
    const sandbox = await open({ prefix: ['env'], repoRoot, env: { ...env, MINE: 'yes' }, cloneDir: null });
    expect((await sh(sandbox, 'pwd; ls -A; echo $MINE')).stdout).toBe(`${repoRoot}\nyes\n`);
  });

  it('blames the sandbox, not the command, when the prefix is missing', async () => {
    const sandbox = await open({ ...scene(), prefix: ['no-such-runner'], cloneDir: null });
    await expect(sh(sandbox, 'true')).rejects.toThrow(SandboxFault);
  });

  it('has a gateway on the loopback for a scripted model, and sets no proxy', async () => {
    const model = createServer((_, response) => response.end('scripted'));
    const sandbox = await open({ ...scene(), onConnection: (connection) => model.emit('connection', connection) });
    expect(await (await fetch(String(sandbox.gateway))).text()).toBe('scripted');
    expect((await sh(sandbox, 'env')).stdout).not.toMatch(/proxy/i);
  });
});
