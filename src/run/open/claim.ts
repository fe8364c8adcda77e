import { existsSync } from 'node:fs';
import { mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { JOURNAL, type RunFolders } from '../../store/places.js';
import { hasCode } from '../../support/errors.js';
import { isLocked } from '../../support/lock.js';

/**
 * Checkouts that name one `project` share its hub and its sandboxes, which go by the run's name. So each name belongs to
 * one run's record, for as long as that holds a run. Returns the other record, if the name is another's.
 */
export async function claimName(
  dataDir: string,
  { project, name }: { project: string; name: string },
  run: RunFolders,
): Promise<string | null> {
  const claim = join(dataDir, project, 'runs', name);
  await mkdir(dirname(claim), { recursive: true });
  try {
    await symlink(run.record, claim);
    return null;
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  const holder = await readlink(claim);
  if (holder === run.record) return null;
  // A claim made by the first release points at the folder of the copies.
  const isOwn = holder === join(run.root, run.copies);
  if (!isOwn && (existsSync(join(holder, JOURNAL)) || (await isLocked(holder)))) return holder;
  await rm(claim, { force: true });
  return claimName(dataDir, { project, name }, run);
}
