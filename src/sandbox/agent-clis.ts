import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { execa } from 'execa';
import { lock } from 'proper-lockfile';
import { extract } from 'tar-fs';
import { z } from 'zod';
import { TOOL_NAMES, TOOLS, type Tool } from '../config/tools.js';
import { orElse, swallow } from '../support/debug.js';
import { messageOf, PilotError } from '../support/errors.js';
import { shippedPath } from '../support/shipped.js';
import type { Platform } from './platform.js';

export interface FetchOptions {
  cacheDir: string;
  /** npm runs with exactly this, and finds the person's own settings through it. */
  env: NodeJS.ProcessEnv;
  onProgress?: (message: string) => void;
}

interface AgentCli {
  /** Holds `bin`, and whatever the program expects beside that. */
  dir: string;
  binDir: string;
}

const Versions = z.record(z.enum(TOOL_NAMES), z.string());
const STAGING_PREFIX = '.fetching-';
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** The pinned CLI for a platform, fetched into the cache if it is not there yet. */
export async function fetchAgentCli(tool: Tool, platform: Platform, options: FetchOptions): Promise<AgentCli> {
  const version = pinnedVersion(tool);
  const target = `${platform.os}-${platform.arch}${TOOLS[tool].hasMuslBuild && platform.musl ? '-musl' : ''}`;
  const dir = join(options.cacheDir, 'agent-clis', `${tool}-${version}-${target}`);
  await makeOnce(dir, async (staging) => {
    options.onProgress?.(`Fetching ${tool} ${version} for ${target}`);
    return download(tool, TOOLS[tool].npmSpec(version, target), staging, options.env);
  });
  return { dir, binDir: join(dir, 'bin') };
}

export function pinnedVersion(tool: Tool): string {
  return Versions.parse(JSON.parse(readFileSync(shippedPath('config/agent-clis.json'), 'utf8')))[tool];
}

/** For the digest of an image that holds these tools. */
export function pinnedVersions(tools: readonly Tool[]): string[][] {
  return [...new Set(tools)].sort().map((tool) => [tool, pinnedVersion(tool)]);
}

export async function makeOnce(dir: string, make: (staging: string) => Promise<string>): Promise<void> {
  if (existsSync(dir)) return;
  await mkdir(dirname(dir), { recursive: true });
  // The rename is what keeps the cache whole. The lock only saves a second download, so losing it does no harm.
  const release = await lock(dir, {
    realpath: false,
    retries: { retries: 3600, factor: 1, minTimeout: 500 },
    onCompromised: () => {},
  });
  const staging = await mkdtemp(join(dirname(dir), STAGING_PREFIX));
  try {
    await removeAbandoned(dirname(dir));
    if (!existsSync(dir)) await rename(await make(staging), dir);
  } catch (error) {
    if (!existsSync(dir)) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
    await release().catch(swallow);
  }
}

/** Runs the person's npm, and none of a package's scripts. */
export async function runNpm(command: string, args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
  const options = { cwd, env, extendEnv: false, stdin: 'ignore' } as const;
  await execa('npm', [command, '--ignore-scripts', '--loglevel=error', ...args], options);
}

async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    if (!name.startsWith(STAGING_PREFIX)) continue;
    const info = await stat(join(parent, name)).catch(orElse(null));
    if (info && Date.now() - info.mtimeMs > ABANDONED_AFTER_MS) {
      await rm(join(parent, name), { recursive: true, force: true });
    }
  }
}

async function download(tool: Tool, spec: string, staging: string, env: NodeJS.ProcessEnv): Promise<string> {
  const unpacked = join(staging, 'unpacked');
  try {
    await runNpm('pack', [spec], staging, env);
    const tarball = (await readdir(staging)).find((name) => name.endsWith('.tgz'));
    if (tarball === undefined) throw new Error('npm wrote no tarball.');
    await unpack(join(staging, tarball), tool, unpacked);
    if (!existsSync(join(unpacked, 'bin', tool))) throw new Error(`The package holds no program called ${tool}.`);
    return unpacked;
  } catch (error) {
    throw new PilotError(
      `Could not fetch ${spec}: ${messageOf(error)}`,
      `Check that npm is installed and that \`npm pack ${spec}\` works, then try again.`,
      { cause: error },
    );
  }
}

async function unpack(tarball: string, tool: Tool, destination: string): Promise<void> {
  const leftOut = '.left-out';
  await pipeline(
    createReadStream(tarball),
    createGunzip(),
    extract(destination, {
      map: (header) => ({ ...header, name: TOOLS[tool].place(header.name) ?? leftOut }),
      ignore: (_, header) => header?.type !== 'file' || header.name === leftOut,
    }),
  );
}
