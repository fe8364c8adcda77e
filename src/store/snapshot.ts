import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunState } from '../core/state/state.js';
import type { RunFolders } from './places.js';
import { JOURNAL } from './places.js';

export const SNAPSHOT = 'state.json';

/** Changes with the journal, and with the code that folds it. */
export function stampOf({ record }: RunFolders): string {
  const [journal, code] = [join(record, JOURNAL), import.meta.filename].map((path) => statSync(path));
  return [journal?.size, journal?.mtimeMs, code?.ctimeMs].join(' ');
}

/** The state, read without folding the journal. Null unless this very pilot wrote it from the journal as that now is. */
export function readSnapshot(run: RunFolders): RunState | null {
  try {
    const { stamp, ...state } = JSON.parse(readFileSync(join(run.root, run.copies, SNAPSHOT), 'utf8'));
    return stamp === stampOf(run) ? state : null;
  } catch {
    return null;
  }
}
