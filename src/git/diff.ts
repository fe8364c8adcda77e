import { orElse } from '../support/debug.js';
import type { Git } from './git.js';
import { blobTexts, listTree, objectSizes, SUBMODULE_MODE, type TreeEntry } from './objects.js';

export const MAX_FILE_BYTES = 10 * 2 ** 20;
export const MAX_CHANGE_BYTES = 40 * 2 ** 20;

/** A file on one side of a change. */
export interface Version extends TreeEntry {
  size: number;
  /** Empty for a submodule, and for what is too large to read. */
  text: string;
}

export interface Line {
  number: number;
  text: string;
}

export interface ChangedFile {
  path: string;
  /** Differs from `path` after a rename. */
  oldPath: string;
  before: Version | null;
  after: Version | null;
  added: Line[];
  removed: Line[];
}

/** The difference between two trees, as the checks read it. */
export interface Change {
  files: ChangedFile[];
  /** Together the files pass `MAX_CHANGE_BYTES`, so none has its text or lines. */
  isTooLarge: boolean;
  /** Every file of one side, changed or not. */
  list(side: 'before' | 'after'): Promise<TreeEntry[]>;
  read(entries: readonly TreeEntry[]): Promise<Map<string, string>>;
  /** The text files that held one of these words before the change. */
  mentioning(words: readonly string[]): Promise<{ path: string; word: string }[]>;
}

// Plumbing reads no diff settings, and --text keeps a NUL byte or an attribute from hiding lines.
const DIFF = ['diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];
const RAW = ['-z', '--raw', '--no-abbrev'];
const RAW_ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|[A-Z])\0([^\0]+)\0/g;

export async function readChange(
  git: Git,
  from: string,
  to: string,
  { ignore = [] }: { ignore?: string[] } = {},
): Promise<Change> {
  const files = filesIn(await git.text([...DIFF, ...RAW, from, to]), ignore);
  await measure(git, files);
  const isTooLarge = bytesOf(files) > MAX_CHANGE_BYTES;
  if (!isTooLarge) await readLines(git, files, [from, to]);

  const listings: Partial<Record<'before' | 'after', Promise<TreeEntry[]>>> = {};
  return {
    files,
    isTooLarge,
    list(side): Promise<TreeEntry[]> {
      listings[side] ??= listTree(git, side === 'before' ? from : to);
      return listings[side];
    },
    async mentioning(words): Promise<{ path: string; word: string }[]> {
      const options = ['-IFoz', '--no-color', '--no-line-number', '--no-column', '-f', '-'];
      // It fails when it finds nothing.
      const found = await git.text(['grep', ...options, from], { input: words.join('\n') }).catch(orElse(''));
      return [...found.matchAll(/([^\0]+)\0(.*)\n?/g)].map(([, name = '', word = '']) => ({
        path: name.slice(from.length + 1),
        word,
      }));
    },
    async read(entries): Promise<Map<string, string>> {
      const sizes = await objectSizes(git, entries);
      const small = entries.filter(({ id }) => (sizes.get(id) ?? Number.POSITIVE_INFINITY) < 2 ** 20);
      const texts = await blobTexts(git, small);
      return new Map(small.map(({ path, id }) => [path, texts.get(id) ?? '']));
    },
  };
}

/**
 * The files of many changes between commits, with a few git processes for all of them. `use` gets each change's, and should keep
 * little of it: that is how no more than `MAX_CHANGE_BYTES` are held at a time.
 */
export async function mapChanges<Range extends { from: string; to: string }, Result>(
  git: Git,
  ranges: readonly Range[],
  ignore: readonly string[],
  use: (files: ChangedFile[], range: Range) => Result,
): Promise<Result[]> {
  if (ranges.length === 0) return [];
  const inputOf = (some: readonly Range[]): string => some.map(({ from, to }) => `${to} ${from}\n`).join('');
  const raw = await git.text([...DIFF, ...RAW, '--stdin', '--always'], { input: inputOf(ranges) });
  const listings: ChangedFile[][] = [];
  for (const [piece] of raw.matchAll(new RegExp(`${RAW_ENTRY.source}|\\w{40}\\0`, 'g')))
    if (piece.startsWith(':')) listings.at(-1)?.push(...filesIn(piece, ignore));
    else listings.push([]);
  await measure(git, listings.flat());

  const results: Result[] = [];
  while (results.length < ranges.length) {
    const batch = listings.splice(0, batchSize(listings));
    const own = ranges.slice(results.length, results.length + batch.length);
    if (bytesOf(batch.flat()) <= MAX_CHANGE_BYTES) await readLines(git, batch.flat(), ['--stdin'], inputOf(own));
    results.push(...own.map((range, index) => use(batch[index] ?? [], range)));
  }
  return results;
}

/** A change with a huge file is read alone, since that file is left out by its path. */
function batchSize(listings: readonly ChangedFile[][]): number {
  let bytes = 0;
  const end = listings.findIndex((files) => {
    bytes += bytesOf(files);
    return bytes > MAX_CHANGE_BYTES || versionsOf(files).some(({ size }) => size > MAX_FILE_BYTES);
  });
  return Math.max(1, end === -1 ? listings.length : end);
}

function filesIn(raw: string, ignore: readonly string[]): ChangedFile[] {
  return [...raw.matchAll(RAW_ENTRY)].map(toFile).filter(({ path }) => !ignore.includes(path));
}

function versionsOf(files: readonly ChangedFile[]): Version[] {
  return files
    .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    .filter(({ mode }) => mode !== SUBMODULE_MODE);
}

async function measure(git: Git, files: readonly ChangedFile[]): Promise<void> {
  const versions = versionsOf(files);
  const sizes = await objectSizes(git, versions);
  for (const version of versions) version.size = sizes.get(version.id) ?? 0;
}

/** Of those that are small enough to be read. */
function bytesOf(files: readonly ChangedFile[]): number {
  return versionsOf(files).reduce((total, { size }) => total + (size > MAX_FILE_BYTES ? 0 : size), 0);
}

async function readLines(
  git: Git,
  files: readonly ChangedFile[],
  range: readonly string[],
  input?: string,
): Promise<void> {
  const versions = versionsOf(files);
  const readable = versions.filter(({ size }) => size <= MAX_FILE_BYTES);
  if (readable.length === 0) return;
  const skipped = versions.flatMap(({ size, path }) => (size > MAX_FILE_BYTES ? `:(exclude,literal)${path}` : []));
  const [texts, patch] = await Promise.all([
    blobTexts(git, readable),
    git.text([...DIFF, '-p', '-U0', '--text', '--full-index', ...range, '--', ...skipped], {
      env: { GIT_LITERAL_PATHSPECS: '0' },
      input,
    }),
  ]);
  for (const version of readable) version.text = texts.get(version.id) ?? '';
  const lines = linesByBlobs(patch);
  for (const file of files) Object.assign(file, lines.get(`${file.before?.id ?? ''}..${file.after?.id ?? ''}`));
}

function toFile(entry: RegExpExecArray): ChangedFile {
  const [, oldMode = '', newMode = '', oldId = '', newId = '', renamedFrom, path = ''] = entry;
  const oldPath = renamedFrom ?? path;
  const version = (mode: string, id: string, at: string): Version | null =>
    Number(mode) === 0 ? null : { mode, id, path: at, size: 0, text: '' };
  return {
    path,
    oldPath,
    before: version(oldMode, oldId, oldPath),
    after: version(newMode, newId, path),
    added: [],
    removed: [],
  };
}

/** Keyed by the pair of blob ids, which unlike a path is never quoted. */
function linesByBlobs(patch: string): Map<string, Pick<ChangedFile, 'added' | 'removed'>> {
  const result = new Map<string, Pick<ChangedFile, 'added' | 'removed'>>();
  let current: Pick<ChangedFile, 'added' | 'removed'> = { added: [], removed: [] };
  let next: { added: number; removed: number } | null = null;
  for (const line of patch.split('\n')) {
    const [, blobs] = /^index (\w+\.\.\w+)/.exec(line) ?? [];
    const [, removed, added] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
    const side = line[0] === '+' ? 'added' : line[0] === '-' ? 'removed' : null;
    if (blobs !== undefined) {
      [current, next] = [{ added: [], removed: [] }, null];
      result.set(blobs.replace(/\b0{40,}\b/, ''), current);
    } else if (added !== undefined) next = { added: Number(added), removed: Number(removed) };
    else if (side !== null && next !== null) current[side].push({ number: next[side]++, text: line.slice(1) });
  }
  return result;
}
