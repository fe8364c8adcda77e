import { rm } from 'node:fs/promises';
import { execa } from 'execa';
import { digest } from '../../support/digest.js';
import { messageOf } from '../../support/errors.js';
import { SandboxFault } from '../sandbox.js';

/** The folders of a project's data that hold one folder for each plan. */
export const AREAS = ['sandboxes', 'fresh', 'snapshots'] as const;
export type Area = (typeof AREAS)[number];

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
export async function copyFolder(source: string, destination: string): Promise<void> {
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
