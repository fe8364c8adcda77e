import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunState } from '../core/state/state.js';
import { JOURNAL } from './places.js';

export const SNAPSHOT = 'state.json';

/** The journal as it is, and the code that folds it. */
export function stampOf(dir: string): string {
  const [journal, code] = [join(dir, JOURNAL), import.meta.filename].map((path) => statSync(path));
  return [journal?.size, journal?.mtimeMs, code?.ctimeMs].join(' ');
}

/** For a reader in a hurry. Null unless this very pilot wrote it from the journal as that now is. */
export function readSnapshot(dir: string): RunState | null {
  try {
    const { stamp, ...state } = JSON.parse(readFileSync(join(dir, SNAPSHOT), 'utf8'));
    return stamp === stampOf(dir) ? state : null;
  } catch {
    return null;
  }
}
