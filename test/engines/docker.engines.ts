import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { connectToEngine } from '../../src/sandbox/docker/engine.js';
import { EngineUnavailable } from '../../src/sandbox/docker/errors.js';
import { labelled, ownerOf } from '../../src/sandbox/docker/labels.js';
import { processContract } from '../sandbox/process-contract.js';
import { runtimeContract } from '../sandbox/runtime-contract.js';
import { project } from '../support/project.js';
import { dockerRuntime, engineEnv } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';
import { makeCertificates, pointTestsAt, SET_UP_TIME, startDocker, startSshd } from './support/engines.js';
import { type Forwarder, forwarder, freePort } from './support/forwarder.js';
import { demoTrees, onEngine, SECOND_TRY, survivesDrop } from './support/nights.js';

let dir: string;
let engine: Awaited<ReturnType<typeof startDocker>>;
let tlsPort: number;
let link: Forwarder;

beforeAll(async () => {
  dir = mkdtempSync(join(tmpdir(), 'pilot-remote-'));
  await makeCertificates(dir);
  tlsPort = await freePort();
  const files = [`--tlscacert=${dir}/ca.pem`, `--tlscert=${dir}/server.pem`, `--tlskey=${dir}/server-key.pem`];
  engine = await startDocker(['--host', `tcp://127.0.0.1:${tlsPort}`, '--tlsverify', ...files]);
}, SET_UP_TIME);

afterAll(async () => {
  await engine?.stop();
  rmSync(dir, { recursive: true, force: true });
});

function remoteEngineTests() {
  runtimeContract(dockerRuntime);
  processContract('docker');

  it('runs the demo plan to the same trees as on the host', async () => {
    expect(await demoTrees(onEngine())).toEqual(await demoTrees());
  });

  it('loses only the step in progress when the connection drops', async () => {
    const shop = project({ runtime: 'docker', turns: SECOND_TRY });
    const docker = await connectToEngine({ DOCKER_HOST: engine.host });
    await survivesDrop(shop, link, async () => {
      const filters = labelled({ owner: ownerOf(shop.dataDir), role: 'implementer' });
      const [found] = await docker.listContainers({ filters });
      const argv = ['--host', engine.host, 'exec', found?.Id ?? '', 'test', '-e', '/pilot/clone/first.txt'];
      return found !== undefined && !(await execa('docker', argv, { reject: false })).failed;
    });
  });

  it('follows a context that the docker command made, unless DOCKER_HOST is set', async () => {
    const { DOCKER_HOST, DOCKER_TLS_VERIFY, PATH = process.env.PATH } = engineEnv;
    const env = { PATH, HOME: scratchDir() };
    const docker = (...args: string[]) => execa('docker', args, { env, extendEnv: false });
    const tls = DOCKER_TLS_VERIFY ? `,ca=${dir}/ca.pem,cert=${dir}/cert.pem,key=${dir}/key.pem` : '';
    const nowhere = `unix://${env.HOME}/none.sock`;
    await docker('context', 'create', 'team', '--docker', `host=${DOCKER_HOST}${tls}`);
    await docker('context', 'create', 'gone', '--docker', `host=${nowhere}`);
    await docker('context', 'use', 'team');
    const idAt = async (where: NodeJS.ProcessEnv) => (await (await connectToEngine(where)).info()).ID;

    expect(await idAt(env)).toBe(await idAt({ DOCKER_HOST: engine.host }));
    await expect(idAt({ ...env, DOCKER_CONTEXT: 'gone' })).rejects.toThrow(nowhere);
    await expect(idAt({ ...env, DOCKER_HOST: nowhere })).rejects.toThrow(nowhere);
    await expect(idAt({ ...env, DOCKER_CONTEXT: 'taem' })).rejects.toThrow('no Docker context called "taem"');
  });
}

describe('Docker over TCP with TLS', () => {
  beforeAll(async () => {
    link = await forwarder({ host: '127.0.0.1', port: tlsPort });
    pointTestsAt({ DOCKER_HOST: `tcp://127.0.0.1:${link.port}`, DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH: dir });
    return link.close;
  });

  remoteEngineTests();

  it('refuses an engine that another authority signed, and says which files to check', async () => {
    const other = scratchDir();
    await makeCertificates(other);
    const error = await connectToEngine({ ...engineEnv, DOCKER_CERT_PATH: other }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(EngineUnavailable);
    expect(error).toMatchObject({
      message: expect.stringMatching(/certificate/),
      cure: expect.stringContaining(other),
    });
  });

  it('says how to turn TLS on', async () => {
    const error = await connectToEngine({ DOCKER_HOST: engineEnv.DOCKER_HOST }).catch((thrown) => thrown);
    expect(error.cure).toContain('DOCKER_TLS_VERIFY=1');
  });
});

describe('Docker over SSH', () => {
  beforeAll(async () => {
    const port = await freePort();
    const sshd = await startSshd(join(dir, 'ssh'), port, engine.host);
    link = await forwarder({ host: '127.0.0.1', port });
    pointTestsAt({ DOCKER_HOST: `ssh://root@build:${link.port}`, PATH: sshd.binDir + delimiter + process.env.PATH });
    return () => {
      link.close();
      sshd.stop();
    };
  }, SET_UP_TIME);

  remoteEngineTests();

  it('refuses a host whose key is not known', async () => {
    const stranger = { ...engineEnv, DOCKER_HOST: `ssh://root@127.0.0.1:${link.port}` };
    await expect(connectToEngine(stranger)).rejects.toThrow('Host key verification failed');
  });
});
