import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { orElse } from '../../support/debug.js';
import { digest } from '../../support/digest.js';
import { messageOf } from '../../support/errors.js';
import type { Cleaning } from '../cleaning.js';
import { KEPT_SNAPSHOTS, SandboxFault } from '../sandbox.js';

/** The folders of a project's data that hold one folder for each plan. */
const AREAS = ['sandboxes', 'fresh', 'snapshots'] as const;
export type Area = (typeof AREAS)[number];

interface FolderCleaning extends Pick<Cleaning, 'dataDir' | 'project' | 'plan'> {
  /** Whether the clones of runners, which the project's plans share, are emptied too. */
  runnerClones: boolean;
}

/** The name itself where that is safe as one part of a path. */
export function folderName(name: string): string {
  return /^[^./\0][^/\0]*$/.test(name) ? name : `_${digest(name)}`;
}

export async function removeFolder(dir: string): Promise<void> {
  const remove = (): Promise<void> => rm(dir, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(async () => {
    // Some tools, Go among them, leave folders that even their owner may not write to.
    await execa('chmod', ['-R', 'u+rwX', dir], { reject: false });
    await remove();
  });
}

/** Keeps links, modes and times, and is many times faster than `fs.cp` on a tree of dependencies. */
async function copyFolder(source: string, destination: string): Promise<void> {
  try {
    await execa('cp', ['-a', source, destination]);
  } catch (error) {
    throw new SandboxFault(
      `Could not restore a snapshot: ${messageOf(error)}`,
      `Check that the disk has room, or remove ${source} so that it is prepared again.`,
      { cause: error },
    );
  }
}

/** Copies a saved folder to `dir`. When there is none yet, `prepare` fills `dir` and that is saved. */
export async function restoreSnapshot(saved: string, dir: string, prepare: () => Promise<void>): Promise<void> {
  try {
    if (!existsSync(saved)) {
      await prepare();
      await mkdir(dirname(saved), { recursive: true });
      await rename(dir, saved);
    }
    await utimes(saved, new Date(), new Date());
    await removeOldSnapshots(dirname(saved), dir);
    await copyFolder(saved, dir);
  } catch (error) {
    await removeFolder(dir);
    throw error;
  }
}

/** Has `prepare` fill a folder that is not there yet. What a failure or a kill left half done is removed. */
export async function fillIfNew(dir: string, prepare?: () => Promise<void>): Promise<void> {
  const unfinished = `${dir}.unfinished`;
  if (existsSync(unfinished)) await removeFolder(dir);
  if (prepare !== undefined && !existsSync(dir)) {
    await mkdir(unfinished, { recursive: true });
    await prepare().catch(async (error) => {
      await removeFolder(dir);
      throw error;
    });
  }
  await removeFolder(unfinished);
}

async function removeOldSnapshots(parent: string, scratch: string): Promise<void> {
  const paths = (await readdir(parent)).map((name) => join(parent, name));
  const snapshots = await Promise.all(paths.map(async (path) => ({ path, usedAt: (await stat(path)).mtimeMs })));
  await mkdir(dirname(scratch), { recursive: true });
  for (const { path } of snapshots.sort((a, b) => b.usedAt - a.usedAt).slice(KEPT_SNAPSHOTS)) {
    // Moved away first: a kill must not leave half a snapshot under its name.
    await rename(path, scratch);
    await removeFolder(scratch);
  }
}

/** Removes the sandboxes that are folders on this machine, and returns how many clones they held. */
export async function cleanFolders({ dataDir, project, plan, runnerClones }: FolderCleaning): Promise<number> {
  const home = join(dataDir, folderName(project));
  const plansIn = async (area: string): Promise<string[]> =>
    plan === null ? within([join(home, area)]) : [join(home, area, folderName(plan))];
  let clones = (await within(await within(await plansIn('sandboxes')))).length;
  for (const area of AREAS) {
    for (const dir of await plansIn(area)) await removeFolder(dir);
  }
  for (const clone of runnerClones ? await within([join(home, 'clones')]) : []) {
    // The folder itself stays, since a runner's container may have it mounted.
    const entries = await within([clone]);
    for (const entry of entries) await removeFolder(entry);
    if (entries.length > 0) clones++;
  }
  return clones;
}

async function within(dirs: readonly string[]): Promise<string[]> {
  const entries = dirs.map(async (dir) => (await readdir(dir).catch(orElse([]))).map((name) => join(dir, name)));
  return (await Promise.all(entries)).flat();
}
