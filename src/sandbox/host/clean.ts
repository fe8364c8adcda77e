import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { orElse } from '../../support/debug.js';
import type { Cleaning } from '../cleaning.js';
import { AREAS, folderName, removeFolder } from './folders.js';

interface FolderCleaning extends Pick<Cleaning, 'dataDir' | 'project' | 'plan'> {
  /** Whether the clones of runners, which the project's plans share, are emptied too. */
  runnerClones: boolean;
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
