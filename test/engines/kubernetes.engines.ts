import { describe, expect, it } from 'vitest';
import { SandboxFault } from '../../src/sandbox/sandbox.js';
import { processContract } from '../sandbox/process-contract.js';
import { runtimeContract } from '../sandbox/runtime-contract.js';
import { sandboxSpec, sh } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';
import { BUSYBOX, type Tables } from './support/cluster.js';
import { PATIENTLY } from './support/nights.js';
import { withCluster } from './support/with-cluster.js';

const cluster = withCluster();
const spec = sandboxSpec();

/** The network check takes two pods, so only the tests that are about it, and whole runs, pay for it. */
const unchecked = ({ sandbox, kubernetes }: Tables = {}) => ({
  sandbox,
  kubernetes: { accept_open_network: true, ...kubernetes },
});
const open = async (tables?: Tables) => (await cluster.runtime(unchecked(tables))).open(spec);

describe('the Kubernetes runtime', () => {
  runtimeContract(() => cluster.runtime(unchecked()), { keepsSignIns: false });
  processContract('kubernetes', () => ({
    env: cluster.env,
    options: cluster.settings(unchecked()),
    running: cluster.runningPods,
  }));
});

describe('a pod', () => {
  it('has no privilege, token or route, and its resources are set', async () => {
    const sandbox = await open();
    const { stdout } = await sh(sandbox, 'id -u; cat /proc/self/status /proc/self/mountinfo');
    expect(stdout).toMatch(/^1000\n.*CapEff:\s0+\nCapBnd:\s0+\n.*NoNewPrivs:\s1\nSeccomp:\s2/s);
    expect(stdout).not.toContain('serviceaccount');
    expect((await sh(sandbox, 'tail -n +2 /proc/net/route')).stdout).toBe('');

    await sh(sandbox, 'true', { env: { KEY: 'hush' } });
    const [pod] = await cluster.pods();
    expect(pod.spec.containers[0].resources).toEqual({
      requests: { cpu: '100m', memory: '1073741824' },
      limits: { cpu: '4', memory: '2147483648' },
    });
    expect(JSON.stringify(pod)).not.toContain('hush');
  });

  it('is one per role, lane and user, and goes when its sandbox is closed', async () => {
    const [mine, theirs] = [await cluster.runtime(unchecked()), await cluster.runtime(unchecked())];
    const keys = [{}, { lane: 1 }, { role: 'second_opinion', plan: '計画 (2).md' }];
    const sandboxes = await Promise.all([
      ...keys.map((key) => mine.open(sandboxSpec({ key: { ...spec.key, ...key } }))),
      theirs.open(spec),
    ]);
    for (const sandbox of sandboxes) expect((await sh(sandbox, 'ls; touch mine')).stdout).toBe('');
    expect(await cluster.runningPods()).toHaveLength(4);
    await Promise.all(sandboxes.map((sandbox) => sandbox.close()));
    await expect.poll(cluster.pods, PATIENTLY).toEqual([]);
  });

  it('gives a fault when it is deleted, and its successor has the files', async () => {
    const runtime = await cluster.runtime(unchecked());
    const sandbox = await runtime.open(spec);
    await sh(sandbox, 'touch work');
    const running = sh(sandbox, 'sleep 600').catch((error) => error);
    await cluster.kubectl(['-n', 'pilot', 'delete', 'pods', '--all']);
    expect(await running).toBeInstanceOf(SandboxFault);
    expect((await sh(await runtime.open(spec), 'ls')).stdout).toBe('work\n');
  });

  it('ends by itself when the link goes silent, and pilot stops waiting for it', async () => {
    const sandbox = await open();
    cluster.link.freeze();
    await expect(sh(sandbox, 'true')).rejects.toThrow('stopped answering');
    await expect.poll(cluster.runningPods, { ...PATIENTLY, interval: 3000 }).toEqual([]);
  }, 600_000);

  it('says why it cannot be scheduled, and does not stay', async () => {
    const kubernetes = { cpu_request: 500, cpu_limit: 500, start_timeout: '5s' };
    const runtime = await cluster.runtime(unchecked({ kubernetes }));
    await expect(runtime.openFresh(spec)).rejects.toThrow(/No node could take .*Insufficient cpu/);
    expect(await cluster.pods()).toEqual([]);
  });

  it('says why its image cannot be pulled', async () => {
    await expect(open({ sandbox: { image: 'never-pushed' } })).rejects.toMatchObject({
      message: expect.stringMatching(/could not pull .*not found/),
      cure: expect.stringContaining('pilot image'),
    });
  });

  it('points to the manifest when it may not be made', async () => {
    await expect(open({ kubernetes: { namespace: 'default' } })).rejects.toMatchObject({
      message: expect.stringContaining('is forbidden'),
      cure: expect.stringContaining('RBAC'),
    });
  });
});

describe('services and variables', () => {
  const web = (name: string, port: number, sign: object) => ({
    name,
    image: BUSYBOX,
    env: { TEXT: `$$ $(HOME) ${name}` },
    command: ['/bin/sh', '-c', `sleep 3; echo "$TEXT" > /dev/shm/${name}; httpd -f -p 127.0.0.1:${port} -h /dev/shm`],
    ...sign,
  });

  it.each([
    ['port', { port: 8001 }],
    ['command', { ready: 'wget -q -O /dev/null http://127.0.0.1:8001/db' }],
  ])('has a sidecar ready by its %s, on localhost and by its name', async (_, sign) => {
    const sandbox = await open({ sandbox: { services: [web('db', 8001, sign)] } });
    const stdin = `for (const host of ['localhost', 'db']) console.log(await (await fetch('http://' + host + ':8001/db')).text());
      console.log(process.env.NO_PROXY)`;
    const { stdout } = await sh(sandbox, 'node --input-type=module', { stdin });
    expect(stdout).toBe(`${'$$ $(HOME) db\n\n'.repeat(2)}localhost,127.0.0.1,::1,db\n`);

    await sh(sandbox, 'kill -KILL $PPID').catch(() => {});
    await expect.poll(cluster.runningPods, PATIENTLY).toEqual([]);
  });

  it('tells of a service that exits, in its own words', async () => {
    const services = [{ name: 'db', image: BUSYBOX, command: ['/bin/sh', '-c', 'echo no password; exit 3'], port: 1 }];
    await expect(open({ sandbox: { services } })).rejects.toThrow(/service-db did not start.*code 3.*no password/s);
  });

  it('gives sandbox.env to every command, under the command’s own', async () => {
    const sandbox = await open({ sandbox: { env: { A: '$(a)', B: 'b' } } });
    expect((await sh(sandbox, 'echo "$A $B"', { env: { B: 'own' } })).stdout).toBe('$(a) own\n');
  });
});

describe('the network check', () => {
  it('passes where the policy holds, and leaves no pod', async () => {
    await cluster.runtime();
    await expect.poll(cluster.pods, PATIENTLY).toEqual([]);
  });

  it('refuses a cluster that ignores the policy, unless the config accepts that', async () => {
    const more = { env: await cluster.grant('unenforced'), dataDir: scratchDir() };
    await expect(cluster.runtime({}, more)).rejects.toMatchObject({
      message: expect.stringContaining('does not enforce the network policy'),
      cure: expect.stringContaining('accept_open_network'),
    });
    await expect.poll(() => cluster.pods('unenforced'), PATIENTLY).toEqual([]);
    const sandbox = await (await cluster.runtime(unchecked(), more)).openFresh(spec);
    expect((await sh(sandbox, 'echo open')).stdout).toBe('open\n');
  });

  it('refuses a namespace in which another policy opens the pods again', async () => {
    const env = await cluster.grant('generous');
    const policy = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'allow-dns', namespace: 'generous' },
      spec: { podSelector: {}, egress: [{ ports: [{ port: 53 }] }] },
    };
    await cluster.kubectl(['apply', '-f', '-'], JSON.stringify(policy));
    await expect(cluster.runtime({}, { env })).rejects.toThrow('allow-dns in generous');
  });
});
