import { existsSync } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orElse } from '../support/debug.js';
import { digest } from '../support/digest.js';
import { hasCode } from '../support/errors.js';
import { readText } from '../support/files.js';
import type { Repository } from './repository.js';

// pilot's reviews and reports, and the answers in them, lie in the checkout. A twin of each in the git directory
// outlives `git clean`. Paths are relative to the repository.

export async function writeOwnFile(repository: Repository, path: string, text: string): Promise<void> {
  await keep(repository, path, text);
  const write = async (): Promise<void> => {
    await repository.makeOwnFolder(posix.dirname(path));
    await writeFileAtomic(join(repository.root, path), text);
  };
  // The folder may be cleaned away between the two.
  await write().catch((error) => (hasCode(error, 'ENOENT') ? write() : Promise.reject(error)));
}

/** Brings back the files that are gone, and keeps the others as the person has left them. */
export async function restoreOwnFiles(repository: Repository, paths: readonly string[]): Promise<void> {
  const read = (file: string): Promise<string | null> => readText(file).catch(orElse(null));
  for (const path of paths) {
    const [text, kept] = await Promise.all([join(repository.root, path), twinOf(repository, path)].map(read));
    if (text && text !== kept) await keep(repository, path, text);
    else if (kept && !existsSync(join(repository.root, path))) await writeOwnFile(repository, path, kept);
  }
}

async function keep(repository: Repository, path: string, text: string): Promise<void> {
  // A repository that has moved must not be made anew.
  await stat(repository.gitDir);
  await mkdir(dirname(twinOf(repository, path)), { recursive: true });
  await writeFileAtomic(twinOf(repository, path), text);
}

function twinOf({ gitDir }: Repository, path: string): string {
  return join(gitDir, 'koryluspilot/.documents', digest(path, 24));
}
