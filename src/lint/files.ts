import { isUtf8 } from 'node:buffer';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, PilotError } from '../support/errors.js';

/** The files at or below `path`. Links inside a folder are not followed, so nothing is met twice or written outside. */
export async function filesAt(path: string, skipped: readonly string[]): Promise<string[]> {
  try {
    return (await stat(path)).isDirectory() ? await walk(path, skipped) : [path];
  } catch (cause) {
    throw new PilotError(`Could not look into ${path}: ${messageOf(cause)}`, 'Check the path and its permissions.', {
      cause,
    });
  }
}

/** Keeps a BOM, and refuses other encodings, which writing the text back would destroy. */
export async function readUtf8(path: string): Promise<string> {
  if (!(await stat(path)).isFile()) throw new Error('It is not a file. Name files, or use --all.');
  const bytes = await readFile(path);
  if (!isUtf8(bytes)) throw new Error('It is not UTF-8 text. Save it as UTF-8.');
  return bytes.toString();
}

async function walk(folder: string, skipped: readonly string[]): Promise<string[]> {
  const files: string[][] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isFile()) files.push([path]);
    else if (entry.isDirectory() && !skipped.includes(entry.name)) files.push(await walk(path, skipped));
  }
  return files.flat();
}
