import { expect, it } from 'vitest';
import { SandboxFault } from '../../../src/sandbox/sandbox.js';
import {
  containersOf,
  describeWithEngine,
  dockerRuntime,
  sandboxSpec,
  sh,
  testEngine,
  textSink,
} from '../../support/sandboxes.js';
import { scratchDir } from '../../support/scratch.js';
import { isAlive } from '../contract.js';
import { processContract } from '../process-contract.js';
import { daemon, runtimeContract } from '../runtime-contract.js';

const spec = sandboxSpec({ signIn: 'me' });

async function onlyContainer(dataDir: string) {
  const containers = await containersOf(dataDir);
  expect(containers).toHaveLength(1);
  return (await testEngine()).getContainer(containers[0].Id);
}

describeWithEngine('the Docker runtime', () => {
  runtimeContract(dockerRuntime);
  processContract('docker');

  it('seals a sandbox: no network, host folder, privilege or host environment', async () => {
    const dataDir = scratchDir();
    const sandbox = await (await dockerRuntime({ dataDir, env: { GITHUB_TOKEN: 'hush' } })).open(spec);
    expect((await sh(sandbox, 'ls /sys/class/net; id -u; id -un')).stdout).toMatch(/^lo\n1000\n\w+\n$/);
    expect((await sh(sandbox, 'getent hosts "$(hostname)"')).stdout).toMatch(/^127\.0\.0\.1 /);
    const { stdout: status } = await sh(sandbox, 'cat /proc/self/status');
    expect(status).toMatch(/CapEff:\s0+\nCapBnd:\s0+\n/);
    expect(status).toMatch(/NoNewPrivs:\s1/);
    expect((await sh(sandbox, 'env')).stdout).not.toMatch(/hush|VITEST|DOCKER_HOST/);
    expect((await sh(sandbox, 'cat /proc/self/mountinfo')).stdout).not.toContain(dataDir);
    expect((await sh(sandbox, 'touch /opt/pilot/relay/main.js')).code).toBe(1);

    await sh(sandbox, 'true', { env: { KEY: 'hush' } });
    const details = await (await onlyContainer(dataDir)).inspect();
    expect(details.Mounts).toMatchObject([{ Type: 'volume', Destination: sandbox.paths.agentHome }]);
    expect(details.HostConfig).toMatchObject({ Memory: 2 * 1024 ** 3, PidsLimit: 512, Init: true });
    expect(details.Config.Labels).toMatchObject({ 'koryluspilot.project': 'shop', 'koryluspilot.role': 'implementer' });
    expect(JSON.stringify(details)).not.toContain('hush');
  });

  it('ends a process that shed its group and environment, but not while another command may own it', async () => {
    const sandbox = await (await dockerRuntime()).open(spec);
    expect(await isAlive(sandbox, (await sh(sandbox, 'node', { stdin: daemon('{}') })).stdout)).toBe(false);

    const [stdout, stopper] = [textSink(), new AbortController()];
    const owner = sh(sandbox, 'node; sleep 600', { stdin: daemon('{}'), stdout, signal: stopper.signal });
    await expect.poll(stdout.text, { timeout: 60_000 }).not.toBe('');
    await sh(sandbox, 'true');
    expect(await isAlive(sandbox, stdout.text())).toBe(true);
    stopper.abort();
    await owner;
    expect(await isAlive(sandbox, stdout.text())).toBe(false);
  });

  it('gives a fault when the container is removed, and opens a new one', async () => {
    const dataDir = scratchDir();
    const runtime = await dockerRuntime({ dataDir });
    const sandbox = await runtime.open(spec);
    const running = sh(sandbox, 'sleep 600').catch((error) => error);
    await (await onlyContainer(dataDir)).remove({ force: true });
    expect(await running).toBeInstanceOf(SandboxFault);
    await sandbox.close();
    expect((await sh(await runtime.open(spec), 'echo back')).stdout).toBe('back\n');
  });

  it('keeps the files of a container whose restart was interrupted', async () => {
    const dataDir = scratchDir();
    const runtime = await dockerRuntime({ dataDir });
    const sandbox = await runtime.open(spec);
    await sh(sandbox, 'touch work');
    await sandbox.close();
    (await (await onlyContainer(dataDir)).attach({ stream: true, stdin: true, hijack: true })).end();
    expect((await sh(await runtime.open(spec), 'ls')).stdout).toBe('work\n');
  });

  it('makes a new container when the settings change, and removes a fresh one on closing', async () => {
    const dataDir = scratchDir();
    const before = await (await dockerRuntime({ dataDir })).open(spec);
    await sh(before, 'touch work');
    await before.close();
    const runtime = await dockerRuntime({ dataDir, config: { pids: 256 } });
    expect((await sh(await runtime.open(spec), 'ls')).stdout).toBe('');
    await (await runtime.openFresh(spec)).close();
    expect((await (await onlyContainer(dataDir)).inspect()).HostConfig.PidsLimit).toBe(256);
  });
});
