import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { orElse } from '../../support/debug.js';
import { digest } from '../../support/digest.js';
import { type Ledger, testResultSchema } from './ledger.js';

/** Each command's ledger on each tree that passed. It is a cache: what it lacks is run again. */
export class LedgerStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  read(tree: string, command: string): Promise<Ledger | null> {
    return readFile(this.#fileOf(tree, command))
      .then((bytes) => z.array(testResultSchema).parse(JSON.parse(gunzipSync(bytes).toString())))
      .catch(orElse(null));
  }

  async write(tree: string, command: string, ledger: Ledger): Promise<void> {
    await mkdir(this.#folder).catch(orElse(null));
    await writeFileAtomic(this.#fileOf(tree, command), gzipSync(JSON.stringify(ledger)), { fsync: false });
  }

  #fileOf(tree: string, command: string): string {
    return join(this.#folder, `${digest([tree, command], 24)}.json.gz`);
  }
}
