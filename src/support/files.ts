import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { hasCode, PilotError } from './errors.js';

const MAX_BYTES = 20 * 2 ** 20;

/** A file that the person wrote. Null when there is none. Other encodings are refused, since writing back would destroy them. */
export async function readText(path: string): Promise<string | null> {
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new PilotError(`${path} is not a file.`, 'Name a text file.');
    if (file.size > MAX_BYTES) throw new PilotError(`${path} is over 20 MB.`, 'Check that this is the right file.');
    const bytes = await readFile(path);
    if (!isUtf8(bytes)) throw new PilotError(`${path} is not UTF-8 text.`, 'Save it as UTF-8.');
    return bytes.toString();
  } catch (error) {
    if (hasCode(error, 'ENOENT') || hasCode(error, 'ENOTDIR')) return null;
    throw error;
  }
}

/** One of pilot's own small files, which another process may remove at any moment. */
export function readIfThere(path: string): string | null {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return null;
    throw error;
  }
}
