import { expect, onTestFinished, test } from 'vitest';
import type { ServiceConfig } from '../../../src/config/config.js';
import { parseConfig } from '../../../src/config/parse.js';
import { project, SOON } from '../../support/project.js';
import {
  containersOf,
  describeWithEngine,
  dockerRuntime,
  sandboxSpec,
  sh,
  testEngine,
  testImage,
} from '../../support/sandboxes.js';
import { scratchDir } from '../../support/scratch.js';
import { itInSoak } from '../../support/soak.js';

const COUNTER = `let n = 0;
setTimeout(() => http.createServer((_, r) => r.end(process.env.WORD + ++n)).listen(7000), 500)`;
const counter = { name: 'db', image: testImage, env: { WORD: 'visit ' }, command: ['node', '-e', COUNTER], port: 7000 };
const service = (more: Partial<ServiceConfig> = {}) => ({ ...counter, ready: null, ...more });
const visit = (host: string) => `node -e "fetch('http://${host}:7000').then((r) => r.text()).then(console.log)"`;

describeWithEngine('a service', () => {
  test('answers on localhost and by name, adds no network, and is new for each sandbox', async () => {
    const dataDir = scratchDir();
    const runtime = await dockerRuntime({ dataDir, config: { services: [service()] } });
    const first = await runtime.openFresh(sandboxSpec());
    const seen = await sh(first, `${visit('localhost')}; ${visit('db')}; ls /sys/class/net`);
    expect(seen.stdout).toBe('visit 1\nvisit 2\nlo\n');
    await first.close();
    expect(await containersOf(dataDir)).toEqual([]);
    expect((await sh(await runtime.openFresh(sandboxSpec()), visit('db'))).stdout).toBe('visit 1\n');
  });

  test('that ends early shows its last words, and leaves nothing', async () => {
    const dataDir = scratchDir();
    const services = [service({ command: ['sh', '-c', 'echo no password >&2'], ready: 'false' })];
    const opening = (await dockerRuntime({ dataDir, config: { services } })).openFresh(sandboxSpec());
    await expect(opening).rejects.toThrow(/db ended before it was ready.+no password/s);
    expect(await containersOf(dataDir)).toEqual([]);
  });

  test('needs no sh in its image', async () => {
    const docker = await testEngine();
    const { id } = await docker.createContainer({
      Image: testImage,
      Cmd: ['rm', '/bin/sh'],
      HostConfig: { NetworkMode: 'none' },
    });
    const container = docker.getContainer(id);
    await container.start().then(() => container.wait());
    const { Id: image } = await container.commit().finally(() => container.remove());
    onTestFinished(async () => void (await docker.getImage(image).remove()));
    const runtime = await dockerRuntime({ config: { services: [service({ image })] } });
    expect((await sh(await runtime.openFresh(sandboxSpec()), visit('db'))).stdout).toBe('visit 1\n');
  });

  itInSoak('stops by itself when pilot is killed', async () => {
    const gate = { commands: ['echo begun; sleep 600'] };
    const shop = project({ runtime: 'docker', config: { gate, sandbox: { services: [counter] } } });
    const running = shop.run();
    await new Promise((begun) =>
      running.stdout.on('data', (chunk) => String(chunk).includes('sleep 600') && begun(null)),
    );
    const states = async () => (await containersOf(shop.dataDir)).map(({ State }) => State);
    // The gate's sandbox and the implementer's, each with its service.
    await expect.poll(states, SOON).toEqual(Array(4).fill('running'));
    running.kill('SIGKILL');
    await expect.poll(states, SOON).toEqual(Array(4).fill('exited'));
  });
});

test.each([
  ['runtime = "host"\nservices = [{ name = "db", image = "a" }]', 'has no containers'],
  ['services = [{ name = "db", image = "a" }, { name = "db", image = "b" }]', 'is taken'],
  ['packages = ["a b"]', 'one name in each'],
  ['env = { ANTHROPIC_API_KEY = "x" }', 'sandbox.env.ANTHROPIC_API_KEY'],
])('the config refuses %s', (text, phrase) => {
  expect(() => parseConfig(`[sandbox]\n${text}`, 'config')).toThrow(phrase);
});
