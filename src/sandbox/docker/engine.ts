import { existsSync, readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Docker from 'dockerode';
import { hasCode, messageOf } from '../../support/errors.js';
import { type Endpoint, engineEndpoints } from './endpoint.js';
import { EngineUnavailable } from './errors.js';
import { SshAgent } from './ssh.js';

const ANSWER_DEADLINE_MS = 15_000;

/** dockerode fills every option that is left out from `process.env`. */
const NO_AMBIENT_OPTIONS: Docker.DockerOptions = {
  host: undefined,
  port: undefined,
  username: undefined,
  ca: undefined,
  cert: undefined,
  key: undefined,
  timeout: undefined,
  protocol: 'http',
};

/** dockerode hands an agent on to its requests, though its types do not say so. */
type ConnectionOptions = Docker.DockerOptions & { agent?: Agent | SshAgent };

export async function connectToEngine(env: NodeJS.ProcessEnv): Promise<Docker> {
  return (await findEngine(env)).docker;
}

/** The first engine that answers. */
export async function findEngine(env: NodeJS.ProcessEnv): Promise<{ docker: Docker; address: string }> {
  const failures: string[] = [];
  let cure = 'Start Docker or Podman, or set DOCKER_HOST to the address of a running engine.';
  for (const endpoint of engineEndpoints(env)) {
    const { address } = endpoint;
    try {
      const docker = new Docker({ ...NO_AMBIENT_OPTIONS, ...connectionOptions(endpoint, env) });
      await ping(docker);
      return { docker, address };
    } catch (error) {
      cure = cureFor(endpoint, error) ?? cure;
      const reason = hasCode(error, 'ENOENT') ? 'no such socket' : messageOf(error).trim();
      failures.push(`  ${address.replace(/(\/\/[^:@]*):[^@]*@/, '$1@')}: ${reason}`);
    }
  }
  throw new EngineUnavailable(`No container engine answers.\n${failures.join('\n')}`, cure);
}

export function connectionOptions({ address, tls }: Endpoint, env: NodeJS.ProcessEnv): ConnectionOptions {
  const socketPath = /^unix:\/\/(.+)$/.exec(address)?.[1];
  if (socketPath !== undefined) return { socketPath };

  const url = new URL(address.includes('://') ? address : `tcp://${address}`);
  const { protocol, hostname: host, port } = url;
  if (!['tcp:', 'ssh:'].includes(protocol) || host === '') {
    throw new Error('an address starts with unix://, tcp:// or ssh://');
  }
  if (protocol === 'ssh:') return { host: 'localhost', port: 80, agent: new SshAgent(url, env) };
  if (tls === null) return { host, port: port || 2375 };

  const [ca, cert, key] = ['ca.pem', 'cert.pem', 'key.pem']
    .map((name) => join(tls.dir, name))
    .map((path) => (existsSync(path) ? readFileSync(path) : undefined));
  const agent = new Agent({ ca, cert, key, rejectUnauthorized: tls.verify, noDelay: true });
  return { protocol: 'https', host, port: port || 2376, agent };
}

function cureFor({ address, context, tls }: Endpoint, error: unknown): string | null {
  if (address.startsWith('ssh://')) {
    return 'Check that `ssh HOST docker version` works with no prompt: the host must be known, and your key unlocked.';
  }
  if (address.startsWith('unix://')) {
    return hasCode(error, 'EACCES')
      ? 'Give your user access to the socket, usually by joining the `docker` group, or use rootless Docker.'
      : null;
  }
  if (context !== undefined)
    return `Check the Docker context "${context}", or choose another with \`docker context use\`.`;
  return tls === null
    ? 'Check the address. If the engine wants TLS, set DOCKER_TLS_VERIFY=1 and DOCKER_CERT_PATH.'
    : `Check the address, and that ${tls.dir} holds this engine's ca.pem and your cert.pem and key.pem.`;
}

async function ping(docker: Docker): Promise<void> {
  const silence = sleep(ANSWER_DEADLINE_MS, undefined, { ref: false }).then(() => {
    throw new Error('no answer');
  });
  await Promise.race([docker.ping(), silence]);
}
