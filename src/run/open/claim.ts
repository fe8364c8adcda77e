import { existsSync } from 'node:fs';
import { mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { JOURNAL } from '../../store/places.js';
import { hasCode } from '../../support/errors.js';
import { isLocked } from '../../support/lock.js';

/**
 * Checkouts that name one `project` share its hub and its sandboxes, which go by the run's name. So each name belongs to
 * one run's folder, for as long as that holds a run. Returns the other folder, if the name is another's.
 */
export async function claimName(
  dataDir: string,
  { project, name }: { project: string; name: string },
  folder: string,
): Promise<string | null> {
  const claim = join(dataDir, project, 'runs', name);
  await mkdir(dirname(claim), { recursive: true });
  try {
    await symlink(folder, claim);
    return null;
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  const holder = await readlink(claim);
  if (holder === folder) return null;
  if (existsSync(join(holder, JOURNAL)) || (await isLocked(holder))) return holder;
  await rm(claim, { force: true });
  return claimName(dataDir, { project, name }, folder);
}
