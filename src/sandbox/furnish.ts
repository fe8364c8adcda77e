import { posix } from 'node:path';
import { trustedBy, type Uplink } from '../broker/uplink.js';
import type { SandboxConfig } from '../config/config.js';
import { digest } from '../support/digest.js';
import { type Runtime, type Sandbox, SandboxFault } from './sandbox.js';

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

/** Gives every sandbox of a runtime the config's variables and the machine's certificate authorities. */
export function furnished(runtime: Runtime, { env, services }: SandboxConfig, uplink: Uplink): Runtime {
  const direct = ['localhost', '127.0.0.1', '::1', ...services.map(({ name }) => name)].join(',');
  const furnish = async (sandbox: Sandbox): Promise<Sandbox> => {
    try {
      return withVariables(sandbox, { NO_PROXY: direct, no_proxy: direct, ...(await trust(sandbox, uplink)), ...env });
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  };
  return {
    ...runtime,
    open: (spec) => runtime.open(spec).then(furnish),
    openFresh(spec, snapshot): Promise<Sandbox> {
      const prepared = snapshot && {
        digest: digest([snapshot.digest, env]),
        prepare: async (sandbox: Sandbox): Promise<void> => snapshot.prepare(await furnish(sandbox)),
      };
      return runtime.openFresh(spec, prepared).then(furnish);
    },
  };
}

/** Puts the authorities in the sandbox, and returns the variables that point at them. */
export async function trust(sandbox: Sandbox, uplink: Uplink): Promise<Record<string, string>> {
  const certificates = trustedBy(uplink);
  if (certificates === undefined) return {};
  const path = posix.join(sandbox.paths.private, 'authorities.pem');
  const stdin = `${certificates.join('\n')}\n`;
  const { code } = await sandbox.run({ argv: ['sh', '-c', WRITE_BUNDLE, 'sh', path], stdin });
  if (code !== 0) {
    throw new SandboxFault(
      `pilot could not write ${path} in a sandbox.`,
      'Check that the sandbox has free disk space, or replace it with `pilot clean`.',
    );
  }
  return Object.fromEntries(TRUST_VARIABLES.map((name) => [name, path]));
}

function withVariables(sandbox: Sandbox, env: Record<string, string>): Sandbox {
  return {
    ...sandbox,
    run: (command) => sandbox.run({ ...command, env: { ...env, ...command.env } }),
    interact: (command, terminal) => sandbox.interact({ ...command, env: { ...env, ...command.env } }, terminal),
  };
}
