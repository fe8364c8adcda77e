import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { execa } from 'execa';
import { lock } from 'proper-lockfile';
import { extract } from 'tar-fs';
import { z } from 'zod';
import { orElse, swallow } from '../support/debug.js';
import { messageOf, PilotError } from '../support/errors.js';
import { shippedPath } from '../support/shipped.js';
import { type NativePackage, type NodePackage, type Program, packageOf } from './packages.js';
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

const Versions = z.record(z.string(), z.string());
const LAUNCHER = 'launcher';
const STAGING_PREFIX = '.fetching-';
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** The program for a platform, fetched into the cache if it is not there yet. */
export async function fetchAgentCli(program: Program, platform: Platform, options: FetchOptions): Promise<AgentCli> {
  const [version, source] = [pinnedVersion(program), packageOf(program)];
  const name = program.replace(/@.*/, '');
  const target = 'entry' in source ? 'node' : source.target(platform);
  const spec = 'entry' in source ? `${source.name}@${version}` : source.spec(version, target);
  const dir = join(options.cacheDir, 'agent-clis', `${name === program ? `${name}-${version}` : program}-${target}`);
  await makeOnce(dir, async (staging) => {
    options.onProgress?.(`Fetching ${name} ${version} for ${target}`);
    const made = join(staging, 'made');
    try {
      await ('entry' in source ? install(source, spec, made, options.env) : download(source, spec, made, options.env));
      await rename(join(made, 'bin', 'entry' in source ? LAUNCHER : name), join(made, 'bin', program));
      return made;
    } catch (cause) {
      const cure = `Check that npm is installed and that \`npm pack ${spec}\` works, then try again.`;
      throw new PilotError(`Could not fetch ${spec}: ${messageOf(cause)}`, cure, { cause });
    }
  });
  return { dir, binDir: join(dir, 'bin') };
}

export function pinnedVersion(program: Program): string {
  const pins = Versions.parse(JSON.parse(readFileSync(shippedPath('config/agent-clis.json'), 'utf8')));
  return pins[program] ?? program.replace(/.*@/, '');
}

/** For the digest of an image that holds these programs. */
export function pinnedVersions(programs: readonly Program[]): string[][] {
  return [...new Set(programs)].sort().map((program) => [program, pinnedVersion(program)]);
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

async function download({ place }: NativePackage, spec: string, dir: string, env: NodeJS.ProcessEnv): Promise<void> {
  const staging = dirname(dir);
  await runNpm('pack', [spec], staging, env);
  const tarball = (await readdir(staging)).find((name) => name.endsWith('.tgz'));
  if (tarball === undefined) throw new Error('npm wrote no tarball.');
  const leftOut = '.left-out';
  await pipeline(
    createReadStream(join(staging, tarball)),
    createGunzip(),
    extract(dir, {
      map: (header) => ({ ...header, name: place(header.name) ?? leftOut }),
      ignore: (_, header) => header?.type !== 'file' || header.name === leftOut,
    }),
  );
}

async function install({ name, entry }: NodePackage, spec: string, dir: string, env: NodeJS.ProcessEnv): Promise<void> {
  await mkdir(join(dir, 'bin'), { recursive: true });
  // Optional dependencies are native, and would be for this machine rather than for the sandbox.
  const flags = ['--prefix', dir, '--omit=optional', '--no-bin-links', '--no-audit', '--no-fund'];
  await runNpm('install', [...flags, spec], dir, env);
  const script = `#!/bin/sh\nexec "\${PILOT_NODE:-node}" "\${0%/*}/../node_modules/${name}/${entry}" "$@"\n`;
  await writeFile(join(dir, 'bin', LAUNCHER), script, { mode: 0o755 });
}
