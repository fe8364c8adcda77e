import { basename, join } from 'node:path';
import { digest } from '../support/digest.js';
import { InputError } from '../support/errors.js';
import { readText } from '../support/files.js';
import type { Config } from './config.js';
import { parseConfig } from './parse.js';

/** `file` is relative to the repository. */
export async function readConfig(root: string, file: string): Promise<{ config: Config; text: string }> {
  const text = await readText(join(root, file));
  if (text !== null) return { config: parseConfig(text, file), text };
  const fix = 'Write one with `pilot init`, or name another with -config.';
  throw new InputError([{ file, message: 'There is no such config.', fix }]);
}

/** Two checkouts of one repository get a hub each, unless the config names the project. */
export function projectOf(config: Config, root: string): string {
  const folder =
    basename(root)
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return config.project ?? [...folder.slice(0, 4), digest(root, 8)].join('-');
}
