import { posix } from 'node:path';
import type { SandboxConfig } from '../config/config.js';
import { serviceNames } from '../config/tables/sandbox.js';
import { digest } from '../support/digest.js';
import { trustedBy, type Uplink } from './broker/uplink.js';
import { javaOptions, trustStore } from './java.js';
import { closeOnError, type Runtime, type Sandbox, SandboxFault, type Snapshot } from './sandbox.js';

/** Each is how some family of tools is told what to trust. */
const TRUST_VARIABLES = [
  'SSL_CERT_FILE',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'PIP_CERT',
  'CARGO_HTTP_CAINFO',
];

/** Most of those variables replace the system's list, so the bundle starts with it. */
const WRITE_BUNDLE = 'rm -f "$1" && { cat /etc/ssl/certs/ca-certificates.crt 2>/dev/null; echo; cat; } >"$1"';
const WRITE_FILE = 'rm -f "$1" && cat >"$1"';

type Variables = Record<string, string>;

/** Gives every sandbox of a runtime the config's variables, its way to the broker, and the machine's authorities. */
export function withSandboxSettings(runtime: Runtime, config: SandboxConfig, uplink: Uplink): Runtime {
  const { env, services } = config;
  const forwarded = [...config.allowHosts, ...config.setupHosts].filter(
    (entry) => /^(localhost|127\.0\.0\.1):\d+$/.test(entry) && !services.some(({ port }) => entry.endsWith(`:${port}`)),
  );
  const direct = ['localhost', '127.0.0.1', '::1', ...serviceNames(config)];
  const configure = (sandbox: Sandbox): Promise<Sandbox> =>
    closeOnError(sandbox, async () => {
      const [trusting, proxied] = await Promise.all([trust(sandbox, uplink), ownProxies(sandbox, direct, uplink)]);
      const options = [proxied.JAVA_TOOL_OPTIONS, env.JAVA_TOOL_OPTIONS].filter(Boolean).join(' ');
      const java: Variables = options === '' ? {} : { JAVA_TOOL_OPTIONS: options };
      const exceptions = { NO_PROXY: direct.join(','), no_proxy: direct.join(',') };
      return withVariables(sandbox, { ...exceptions, ...trusting, ...proxied, ...env, ...java });
    });
  const configuring = (snapshot?: Snapshot): Snapshot | undefined =>
    snapshot && {
      ...snapshot,
      digest: digest([snapshot.digest, env, services.map(({ name }) => name)]),
      parent: configuring(snapshot.parent),
      prepare: async (sandbox: Sandbox): Promise<void> => snapshot.prepare(await configure(sandbox)),
    };
  return {
    ...runtime,
    open: (spec, snapshot) => runtime.open({ ...spec, forwarded }, configuring(snapshot)).then(configure),
    openFresh: (spec, snapshot) => runtime.openFresh({ ...spec, forwarded }, configuring(snapshot)).then(configure),
  };
}

/** Puts the authorities in the sandbox, and returns the variables that point at them. */
export async function trust(sandbox: Sandbox, uplink: Uplink): Promise<Variables> {
  const certificates = trustedBy(uplink);
  if (certificates === undefined) return {};
  const path = await put(sandbox, WRITE_BUNDLE, 'authorities.pem', `${certificates.join('\n')}\n`);
  return Object.fromEntries(TRUST_VARIABLES.map((name) => [name, path]));
}

/** Settings for the tools that ignore the usual proxy variables. On the host they have a network of their own. */
async function ownProxies(sandbox: Sandbox, direct: readonly string[], uplink: Uplink): Promise<Variables> {
  const { gateway, kind } = sandbox;
  if (gateway === null || kind === 'host') return {};
  const certificates = trustedBy(uplink);
  const store = certificates ? await put(sandbox, WRITE_FILE, 'authorities.jks', trustStore(certificates)) : null;
  return {
    JAVA_TOOL_OPTIONS: javaOptions({ gateway: new URL(gateway), direct, store }),
    YARN_HTTP_PROXY: gateway,
    YARN_HTTPS_PROXY: gateway,
  };
}

/** Returns the path, inside, of the file that the script has written. */
async function put(sandbox: Sandbox, script: string, name: string, stdin: string | Buffer): Promise<string> {
  const path = posix.join(sandbox.paths.private, name);
  const { code } = await sandbox.run({ argv: ['sh', '-c', script, 'sh', path], stdin });
  if (code === 0) return path;
  throw new SandboxFault(
    `pilot could not write ${path} in a sandbox.`,
    'Check that the sandbox has free disk space, or replace it with `pilot clean`.',
  );
}

function withVariables(sandbox: Sandbox, env: Variables): Sandbox {
  return {
    ...sandbox,
    run: (command) => sandbox.run({ ...command, env: { ...env, ...command.env } }),
    interact: (command, terminal) => sandbox.interact({ ...command, env: { ...env, ...command.env } }, terminal),
  };
}
