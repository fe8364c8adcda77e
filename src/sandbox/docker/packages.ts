import { randomUUID } from 'node:crypto';
import type Docker from 'dockerode';
import { digest } from '../../support/digest.js';
import { Tail } from '../../support/tail.js';
import { indent, plain } from '../../support/text.js';
import { Broker } from '../broker/broker.js';
import { uplinkOf } from '../broker/uplink.js';
import { systemPackagesOf } from '../packages.js';
import type { Sandbox } from '../sandbox.js';
import { trust } from '../settings.js';
import { removeContainer, stoppedContainer } from './container.js';
import { ImageUnavailable, ifPresent, PackagesUnknown } from './errors.js';
import { labelName, ownerOf } from './labels.js';
import type { DockerRuntimeOptions } from './options.js';
import { startSandbox } from './sandbox.js';

/** The project that labels an installer's container, which belongs to no repository. */
export const INSTALLERS = '-packages';

const LIST_SOURCES = 'apt-get update --print-uris 2>/dev/null; cat /etc/apk/repositories 2>/dev/null';

const INSTALL = `
set -e
if command -v apt-get >/dev/null; then
  apt() { apt-get -qq \${SSL_CERT_FILE:+-o Acquire::https::CaInfo="$SSL_CERT_FILE"} "$@"; }
  apt update
  apt install --yes --no-install-recommends -- "$@"
  apt clean
elif command -v apk >/dev/null; then
  apk add --no-cache -- "$@"
else
  echo 'The image has neither apt-get nor apk.' >&2
  exit 1
fi
rm -f "\${SSL_CERT_FILE:-}"`;

/**
 * The image with `sandbox.packages` on top. They are fetched through a broker rather than in a build, so the
 * machine's proxy and authorities apply, and the engine needs no network.
 */
export async function withPackages(docker: Docker, image: string, options: DockerRuntimeOptions): Promise<string> {
  const { config, env, repoRoot, dataDir, onProgress } = options;
  const packages = systemPackagesOf(options.tools, config.packages);
  if (packages.length === 0) return image;
  const owner = ownerOf(dataDir);
  const [repo, tag] = ['koryluspilot-sandbox', digest([owner, image, packages.toSorted()])];
  if (await ifPresent(docker.getImage(`${repo}:${tag}`).inspect())) return `${repo}:${tag}`;

  onProgress?.(`Installing ${packages.join(', ')}`);
  const uplink = uplinkOf(env, config.caFile, repoRoot);
  const refused = new Set<string>();
  const broker = new Broker({
    allowHosts: config.allowHosts,
    uplink,
    onRefused: ({ reason }): void => void refused.add(reason),
  });
  const key = { project: INSTALLERS, plan: randomUUID(), lane: 0, role: 'packages' };
  const template = { kind: 'fresh', owner, key, image, limits: config, services: [], asRoot: true } as const;
  const container = await stoppedContainer(docker, template);
  try {
    const sandbox = await startSandbox(container, { key, onConnection: (each) => broker.accept(each) });
    const output = new Tail(4000);
    const install = async (): Promise<{ code: number }> => {
      broker.grant({ hosts: await sourceHosts(sandbox) });
      return sandbox.run({
        argv: ['sh', '-c', INSTALL, 'sh', ...packages],
        env: { ...(await trust(sandbox, uplink)), HOME: '/root', PATH: ROOT_PATH, DEBIAN_FRONTEND: 'noninteractive' },
        stdout: output,
        stderr: output,
      });
    };
    if ((await install().finally(() => sandbox.close())).code !== 0) {
      throw installFault(plain(output.text), refused);
    }
    await container.commit({ repo, tag, changes: ['USER 1000:1000', `LABEL ${labelName('kind')}=sandbox-image`] });
    return `${repo}:${tag}`;
  } finally {
    broker.close();
    await removeContainer(container);
  }
}

const UNKNOWN =
  /Unable to locate package (\S+)|Package '(\S+)' has no installation candidate|(\S+) \(no such package\)/g;

function installFault(output: string, refusals: ReadonlySet<string>): ImageUnavailable {
  const message = `Could not install sandbox.packages:\n${indent(output, '  ')}`;
  const cure = [...refusals, "Check the names against the image's distribution, then run `pilot doctor`."].join(' ');
  const unknown = [...output.matchAll(UNKNOWN)].flatMap((match) => match.slice(1).filter(Boolean));
  // Without its lists, apt knows no package at all.
  const isSure = unknown.length > 0 && !/Failed to fetch|WARNING: (updating|opening|fetching)/.test(output);
  return isSure ? new PackagesUnknown(message, cure, unknown) : new ImageUnavailable(message, cure);
}

const ROOT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** The mirrors that the image's own package manager names. */
async function sourceHosts(sandbox: Sandbox): Promise<string[]> {
  const stdout = new Tail(100_000);
  await sandbox.run({ argv: ['sh', '-c', LIST_SOURCES], stdout });
  const urls = stdout.text.match(/https?:\/\/[^\s']+/g) ?? [];
  return [...new Set(urls.filter((url) => URL.canParse(url)).map((url) => new URL(url).host))];
}
