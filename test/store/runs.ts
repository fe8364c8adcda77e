import { Journal, readJournal } from '../../src/store/journal.js';
import { lineOf } from '../../src/store/journal-file.js';
import { foldersOf, type RunFolders } from '../../src/store/places.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

/** The folders of a run in a checkout that has only an empty git directory. */
export function emptyRun() {
  const root = scratchDir();
  writeFiles(root, { '.git/HEAD': '' });
  return foldersOf({ root, gitDir: `${root}/.git` }, 'plan');
}

/** A record with these entries, and no copies yet. */
export function storedRun(entries: object[]) {
  const run = emptyRun();
  writeFiles(run.record, { 'journal.jsonl': entries.map((entry, index) => lineOf(entry, index + 1)).join('') });
  return run;
}

export const opened = (run: RunFolders) => Journal.open(run, () => 0, readJournal(run));
