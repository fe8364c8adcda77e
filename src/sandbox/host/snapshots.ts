import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { KEPT_SNAPSHOTS } from '../sandbox.js';
import { copyFolder, removeFolder } from './folders.js';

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
