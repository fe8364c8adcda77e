import { realpath } from 'node:fs/promises';
import { extname, isAbsolute, relative, resolve } from 'node:path';
import { messageOf } from '../support/errors.js';
import { addedLines } from './changes.js';
import { filesAt, readUtf8 } from './files.js';
import { checkSource, SOURCE_EXTENSIONS } from './source.js';
import type { Violation } from './style.js';

interface CommentResult {
  hits: (Violation & { path: string })[];
  skipped: { path: string; reason: string }[];
}

const SKIPPED_FOLDERS = ['.git', 'node_modules', 'vendor', 'bin', 'tmp', 'static'];

/** Checks the source files at or below `paths`. With a base, only the lines that were committed since it count. */
export async function lintComments(cwd: string, paths: readonly string[], base: string | null): Promise<CommentResult> {
  const files = new Set<string>();
  const result: CommentResult = { hits: [], skipped: [] };
  for (const path of paths) {
    const found = await filesAt(resolve(cwd, path), SKIPPED_FOLDERS);
    for (const file of found) files.add(isAbsolute(path) ? file : relative(cwd, file));
    if (found[0] === resolve(cwd, path) && !SOURCE_EXTENSIONS.includes(extname(path)))
      result.skipped.push({ path, reason: `Only ${SOURCE_EXTENSIONS.join(', ')} files are checked.` });
  }
  const added = base === null ? null : await addedLines(cwd, base, SOURCE_EXTENSIONS);
  for (const path of [...files].filter((file) => SOURCE_EXTENSIONS.includes(extname(file))).sort()) {
    const file = resolve(cwd, path);
    const lines = added?.get(await realpath(file));
    if (added !== null && lines === undefined) continue;
    const text = await readUtf8(file).catch((error) => void result.skipped.push({ path, reason: messageOf(error) }));
    const violations = text === undefined ? [] : await checkSource(path, text);
    if (violations === null)
      result.skipped.push({
        path,
        reason: 'It does not parse: it has a syntax error, or syntax that the grammar lacks.',
      });
    for (const violation of violations ?? []) {
      if (lines?.has(violation.line) ?? true) result.hits.push({ path, ...violation });
    }
  }
  return result;
}
