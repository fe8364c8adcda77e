import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { EngineUnavailable } from './errors.js';

/** Where an engine may be. */
export interface Endpoint {
  address: string;
  /** The Docker context that names it. */
  context?: string;
  /** `dir` holds those of ca.pem, cert.pem and key.pem that are needed. */
  tls: { dir: string; verify: boolean } | null;
}

const SOCKETS_UNDER_HOME = [
  '.docker/run/docker.sock',
  '.docker/desktop/docker.sock',
  '.colima/default/docker.sock',
  '.orbstack/run/docker.sock',
  '.rd/docker.sock',
];
const SOCKETS_UNDER_RUNTIME_DIR = ['docker.sock', 'podman/podman.sock'];

const Settings = z.object({ currentContext: z.string().optional() });
const Context = z.object({
  Endpoints: z.object({ docker: z.object({ Host: z.string(), SkipTLSVerify: z.boolean().default(false) }) }),
});

/** In the docker command's order: DOCKER_HOST, then the context, and only without both the usual sockets. */
export function engineEndpoints(env: NodeJS.ProcessEnv): Endpoint[] {
  const configDir = env.DOCKER_CONFIG || join(env.HOME ?? '/', '.docker');
  const context = env.DOCKER_HOST ? null : env.DOCKER_CONTEXT || currentContext(configDir);
  if (context && context !== 'default') return [contextEndpoint(context, configDir)];

  const verify = Boolean(env.DOCKER_TLS_VERIFY);
  const tls = verify || env.DOCKER_TLS ? { dir: env.DOCKER_CERT_PATH || configDir, verify } : null;
  return engineAddresses(env).map((address) => ({ address, tls }));
}

export function engineAddresses({ DOCKER_HOST, HOME, XDG_RUNTIME_DIR }: NodeJS.ProcessEnv): string[] {
  if (DOCKER_HOST) return [DOCKER_HOST];
  const sockets = [
    '/var/run/docker.sock',
    ...(HOME ? SOCKETS_UNDER_HOME.map((path) => join(HOME, path)) : []),
    ...(XDG_RUNTIME_DIR ? SOCKETS_UNDER_RUNTIME_DIR.map((path) => join(XDG_RUNTIME_DIR, path)) : []),
    '/run/podman/podman.sock',
  ];
  return sockets.map((path) => `unix://${path}`);
}

function currentContext(configDir: string): string | undefined {
  const path = join(configDir, 'config.json');
  return existsSync(path) ? readDockerFile(path, Settings).currentContext : undefined;
}

function contextEndpoint(name: string, configDir: string): Endpoint {
  const id = createHash('sha256').update(name).digest('hex');
  const path = join(configDir, 'contexts/meta', id, 'meta.json');
  if (!existsSync(path)) {
    throw new EngineUnavailable(
      `There is no Docker context called "${name}" in ${configDir}.`,
      'Choose one from `docker context ls`, with `docker context use` or DOCKER_CONTEXT.',
    );
  }
  const { Host, SkipTLSVerify } = readDockerFile(path, Context).Endpoints.docker;
  const dir = join(configDir, 'contexts/tls', id, 'docker');
  return {
    address: Host,
    context: name,
    tls: SkipTLSVerify || existsSync(dir) ? { dir, verify: !SkipTLSVerify } : null,
  };
}

function readDockerFile<T>(path: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (error) {
    // The parser's words would quote the file, which may hold a registry's password.
    throw new EngineUnavailable(
      `${path} cannot be read as Docker's settings.`,
      'Mend the file, or set DOCKER_HOST to the address of a running engine.',
      { cause: error },
    );
  }
}
