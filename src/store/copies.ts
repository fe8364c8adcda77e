import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { swallow } from '../support/debug.js';
import type { Checkout, RunFolders } from './places.js';
import { foldersOf, JOURNAL, LEDGER, RUNS_DIR } from './places.js';

// `tmp/koryluspilot/NAME/` shows the record to the person, who may wipe it at any moment.

/** Makes `tmp/koryluspilot`, unseen by git. It throws when the checkout is gone, which it must not make anew. */
export function makeRunsDir({ root, gitDir }: Checkout): void {
  statSync(gitDir);
  const ignoreFile = join(root, RUNS_DIR, '.gitignore');
  if (existsSync(ignoreFile)) return;
  mkdirSync(dirname(ignoreFile), { recursive: true });
  writeFileSync(ignoreFile, '*\n');
}

/** Brings the copies up to date, and takes into the record the logs that it lacks. */
export function refreshCopies(run: RunFolders): void {
  unlessItFails(() => {
    makeRunsDir(run);
    mkdirSync(join(run.root, run.copies), { recursive: true });
    writeFileAtomic.sync(join(run.root, run.copies, JOURNAL), readFileSync(join(run.record, JOURNAL)), {
      fsync: false,
    });
    share(run, 'logs');
    shareLedgers(run);
  });
}

/** After these lines were added to a journal of `sizeBefore` bytes. `logs` is the folder that may have gained a file. */
export function followJournal(run: RunFolders, lines: string, sizeBefore: number, logs: string): void {
  unlessItFails(() => {
    const copy = join(run.root, run.copies, JOURNAL);
    if (statSync(copy, { throwIfNoEntry: false })?.size !== sizeBefore) return refreshCopies(run);
    writeFileSync(copy, lines, { flag: 'a' });
    share(run, logs);
  });
}

/** Copies for people and their tools. No decision rests on them. */
export function writeCopies(run: RunFolders, files: Record<string, string>): void {
  refreshCopies(run);
  unlessItFails(() => {
    for (const [name, text] of Object.entries(files))
      writeFileAtomic.sync(join(run.root, run.copies, name), text, { fsync: false });
  });
}

/** The ledger that real runs share, and a scripted run's own. */
export function shareLedgers(run: RunFolders): void {
  for (const owner of [foldersOf(run, ''), run]) share(owner, LEDGER);
}

/**
 * Puts a file that only grows, or a folder of such, in both the record and the copies. A hard link takes no room and stays
 * current. Where there can be none, the longer file is copied.
 */
function share(run: RunFolders, path: string): void {
  const sides = [join(run.record, path), join(run.root, run.copies, path)].map((file) => ({
    file,
    info: statSync(file, { throwIfNoEntry: false }),
  }));
  const folders = sides.filter(({ info }) => info?.isDirectory());
  for (const name of new Set(folders.flatMap(({ file }) => readdirSync(file)))) share(run, join(path, name));
  const [from, to] = sides.sort((a, b) => (b.info?.size ?? -1) - (a.info?.size ?? -1));
  if (!from?.info?.isFile() || to === undefined || from.info.size === to.info?.size) return;
  if (from.info.ino === to.info?.ino && from.info.dev === to.info.dev) return;
  mkdirSync(dirname(to.file), { recursive: true });
  rmSync(to.file, { force: true });
  try {
    linkSync(from.file, to.file);
  } catch (error) {
    swallow(error);
    copyFileSync(from.file, to.file);
  }
}

/** No night ends for the sake of a copy. The next event tries again. */
function unlessItFails(write: () => void): void {
  try {
    write();
  } catch (error) {
    swallow(error);
  }
}
