import { lstat } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orElse } from '../support/debug.js';
import { messageOf } from '../support/errors.js';
import { breakLines } from './break-lines.js';
import { addedLines, untrackedFiles } from './changes.js';
import { filesAt, readUtf8 } from './files.js';
import { checkMarkdown } from './markdown.js';
import type { Violation } from './style.js';

interface MarkdownRequest {
  paths: readonly string[];
  base: string | null;
  all: boolean;
  write: boolean;
}

interface MarkdownResult {
  hits: (Violation & { path: string; text: string })[];
  fixed: string[];
  /** A file that was only found, and could not be read, is no failure. */
  skipped: { path: string; reason: string; isFailure: boolean }[];
}

interface Target {
  path: string;
  /** Null for the whole file. */
  lines: ReadonlySet<number> | null;
}

const SKIPPED_FOLDERS = ['.git', 'node_modules', 'vendor'];
const BY_HAND = 'Write one sentence per line: reword this one, since a break after 。 would change how it is shown.';

export async function lintMarkdown(cwd: string, request: MarkdownRequest): Promise<MarkdownResult> {
  const result: MarkdownResult = { hits: [], fixed: [], skipped: [] };
  for (const target of await targetsOf(cwd, request)) {
    const { path } = target;
    let isRead = false;
    try {
      const saved = await readUtf8(resolve(cwd, path));
      isRead = true;
      const { text, hits } = lintFile(saved, target, request.write);
      if (text !== saved) {
        await writeFileAtomic(resolve(cwd, path), text);
        result.fixed.push(path);
      }
      result.hits = result.hits.concat(hits);
    } catch (error) {
      result.skipped.push({ path, reason: messageOf(error), isFailure: isRead || request.paths.length > 0 });
    }
  }
  return result;
}

function lintFile(
  saved: string,
  { path, lines }: Target,
  write: boolean,
): { text: string; hits: MarkdownResult['hits'] } {
  const bom = saved.startsWith('\uFEFF') ? '\uFEFF' : '';
  const before = saved.slice(bom.length);
  const checked = checkMarkdown(before);
  const { text, oldLines } = write ? breakLines(before, checked) : { text: before, oldLines: [] };
  const texts = text.split('\n');
  const hits = (text === before ? checked : checkMarkdown(text)).violations
    .filter(({ line }) => lines?.has(oldLines[line - 1] ?? line) ?? true)
    .map((violation) => (write && violation.section === 'sentence' ? { ...violation, message: BY_HAND } : violation))
    .map((violation) => ({ ...violation, path, text: texts[violation.line - 1] ?? '' }));
  return { text: bom + text, hits };
}

async function targetsOf(cwd: string, { paths, all, base }: MarkdownRequest): Promise<Target[]> {
  if (paths.length > 0) return [...new Set(paths)].map((path) => ({ path, lines: null }));
  const changed = all ? null : await addedLines(cwd, base, ['.md']);
  const whole = new Set(all ? await filesAt(cwd, SKIPPED_FOLDERS) : await untrackedFiles(cwd, '.md'));
  const targets: Target[] = [];
  for (const file of [...new Set([...whole, ...(changed?.keys() ?? [])])].sort()) {
    const path = relative(cwd, file);
    if (!path.endsWith('.md') || path.startsWith('../')) continue;
    const isLink = (await lstat(file).catch(orElse(null)))?.isSymbolicLink();
    if (!isLink) targets.push({ path, lines: whole.has(file) ? null : (changed?.get(file) ?? null) });
  }
  return targets;
}
