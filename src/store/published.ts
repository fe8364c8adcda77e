import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunFolders } from './places.js';

// The forge holds all that is known of a run's requests. This file only spares `sync` the question for a run that has none.

const FILE = 'published';

export function notePublished({ record }: RunFolders): void {
  writeFileSync(join(record, FILE), '');
}

export function wasPublished({ record }: RunFolders): boolean {
  return existsSync(join(record, FILE));
}
