import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { finished } from 'node:stream/promises';
import { orElse } from '../../support/debug.js';
import { Tail } from '../../support/tail.js';
import { type Command, KEPT_SNAPSHOTS, type Sandbox, SandboxFault } from '../sandbox.js';
import { FILES } from './manifest.js';

// A cluster cannot commit a container, so a snapshot is an archive on pilot's machine. It is never unpacked there.

export const ARCHIVE_SUFFIX = '.tgz';

export function archivesOf(dataDir: string, project: string): string {
  return join(dataDir, project, 'pod-snapshots');
}

export async function saveSnapshot(sandbox: Sandbox, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}`;
  const stdout = createWriteStream(draft, { flush: true });
  try {
    await Promise.all([
      tar(sandbox, 'save', ['-czf', '-', ...FILES.folders], { stdout }).finally(() => stdout.end()),
      finished(stdout),
    ]);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  await prune(dirname(path));
}

export async function restoreSnapshot(sandbox: Sandbox, path: string): Promise<void> {
  await tar(sandbox, 'restore', ['-xpzf', '-'], { stdin: createReadStream(path) });
}

/** Only into a volume that holds nothing, or what a restore that was cut short left. */
export async function restoreIfNew(sandbox: Sandbox, archive: () => Promise<string>): Promise<void> {
  const inPrivate = async (script: string): Promise<boolean> =>
    (await sandbox.run({ argv: ['sh', '-c', `cd "$1" && ${script}`, 'sh', sandbox.paths.private] })).code === 0;
  if (!(await inPrivate('test -e unfinished -o -z "$(ls -A)"'))) return;
  const path = await archive();
  await inPrivate('touch unfinished');
  await restoreSnapshot(sandbox, path);
  await inPrivate('mv unfinished restored');
}

async function tar(sandbox: Sandbox, verb: string, args: string[], streams: Omit<Command, 'argv'>): Promise<void> {
  const stderr = new Tail(2000);
  const { code } = await sandbox.run({ argv: ['tar', '-C', FILES.root, ...args], stderr, ...streams });
  if (code === 0) return;
  throw new SandboxFault(
    `pilot could not ${verb} what setup made: ${stderr.text.trim() || `tar exited with code ${code}`}`,
    'Check that the image has tar and gzip, and that kubernetes.disk is large enough.',
  );
}

/** Keeps the latest archives, and removes whatever is older than they are, such as the draft of a killed run. */
async function prune(dir: string): Promise<void> {
  const files = await Promise.all(
    (await readdir(dir)).map(async (name) => ({
      name,
      saved: (await stat(join(dir, name)).catch(orElse(null)))?.mtimeMs ?? 0,
    })),
  );
  let kept = 0;
  for (const { name } of files.sort((a, b) => b.saved - a.saved)) {
    if (kept === KEPT_SNAPSHOTS) await rm(join(dir, name), { force: true });
    else if (name.endsWith(ARCHIVE_SUFFIX)) kept += 1;
  }
}
