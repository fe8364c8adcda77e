import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Docker from 'dockerode';
import { hasCode, messageOf } from '../../support/errors.js';
import { EngineUnavailable } from './errors.js';

const ANSWER_DEADLINE_MS = 15_000;
const SOCKETS_UNDER_HOME = [
  '.docker/run/docker.sock',
  '.docker/desktop/docker.sock',
  '.colima/default/docker.sock',
  '.orbstack/run/docker.sock',
  '.rd/docker.sock',
];
const SOCKETS_UNDER_RUNTIME_DIR = ['docker.sock', 'podman/podman.sock'];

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

/** The first engine that answers. */
export async function connectToEngine(env: NodeJS.ProcessEnv): Promise<Docker> {
  const failures: string[] = [];
  let denied = false;
  for (const address of engineAddresses(env)) {
    try {
      const docker = new Docker({ ...NO_AMBIENT_OPTIONS, ...connectionOptions(address, env) });
      await ping(docker);
      return docker;
    } catch (error) {
      denied ||= hasCode(error, 'EACCES');
      failures.push(`  ${address}: ${hasCode(error, 'ENOENT') ? 'no such socket' : messageOf(error)}`);
    }
  }
  throw new EngineUnavailable(
    `No container engine answers.\n${failures.join('\n')}`,
    denied
      ? 'Give your user access to the socket, usually by joining the `docker` group, or use rootless Docker.'
      : 'Start Docker or Podman, or set DOCKER_HOST to the address of a running engine.',
  );
}

export function engineAddresses({ DOCKER_HOST, HOME, XDG_RUNTIME_DIR }: NodeJS.ProcessEnv): string[] {
  if (DOCKER_HOST) return [DOCKER_HOST];
  const sockets = [
    '/var/run/docker.sock',
    ...(HOME ? SOCKETS_UNDER_HOME.map((path) => join(HOME, path)) : []),
    ...(XDG_RUNTIME_DIR ? SOCKETS_UNDER_RUNTIME_DIR.map((path) => join(XDG_RUNTIME_DIR, path)) : []),
  ];
  return sockets.map((path) => `unix://${path}`);
}

export function connectionOptions(address: string, env: NodeJS.ProcessEnv): Docker.DockerOptions {
  const socketPath = /^unix:\/\/(.+)$/.exec(address)?.[1];
  if (socketPath !== undefined) return { socketPath };

  const { protocol, hostname: host, port, username } = new URL(address.includes('://') ? address : `tcp://${address}`);
  if (protocol === 'ssh:') {
    return { protocol: 'ssh', host, port: port || 22, username, sshOptions: { agent: env.SSH_AUTH_SOCK } };
  }
  if (protocol !== 'tcp:' || host === '') throw new Error('an address starts with unix://, tcp:// or ssh://');
  if (!env.DOCKER_TLS_VERIFY) return { host, port: port || 2375 };

  const read = (name: string): Buffer =>
    readFileSync(join(env.DOCKER_CERT_PATH ?? join(env.HOME ?? '', '.docker'), name));
  return {
    protocol: 'https',
    host,
    port: port || 2376,
    ca: read('ca.pem'),
    cert: read('cert.pem'),
    key: read('key.pem'),
  };
}

async function ping(docker: Docker): Promise<void> {
  const silence = sleep(ANSWER_DEADLINE_MS, undefined, { ref: false }).then(() => {
    throw new Error('no answer');
  });
  await Promise.race([docker.ping(), silence]);
}
