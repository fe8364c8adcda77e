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
const RAW_ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|[A-Z])\0([^\0]+)\0/g;

export async function readChange(
  git: Git,
  from: string,
  to: string,
  { ignore = [] }: { ignore?: string[] } = {},
): Promise<Change> {
  const raw = await git.text([...DIFF, '-z', '--raw', '--no-abbrev', from, to]);
  const files = [...raw.matchAll(RAW_ENTRY)].map(toFile).filter(({ path }) => !ignore.includes(path));
  const versions = files
    .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    .filter(({ mode }) => mode !== SUBMODULE_MODE);
  const sizes = await objectSizes(git, versions);
  for (const version of versions) version.size = sizes.get(version.id) ?? 0;

  const huge = versions.filter(({ size }) => size > MAX_FILE_BYTES);
  const readable = versions.filter(({ size }) => size <= MAX_FILE_BYTES);
  const isTooLarge = readable.reduce((total, { size }) => total + size, 0) > MAX_CHANGE_BYTES;
  if (!isTooLarge && readable.length > 0) {
    const skipped = huge.map(({ path }) => `:(exclude,literal)${path}`);
    const [texts, patch] = await Promise.all([
      blobTexts(git, readable),
      git.text([...DIFF, '-p', '-U0', '--text', '--full-index', from, to, '--', ...skipped], {
        env: { GIT_LITERAL_PATHSPECS: '0' },
      }),
    ]);
    for (const version of readable) version.text = texts.get(version.id) ?? '';
    const lines = linesByBlobs(patch);
    for (const file of files) Object.assign(file, lines.get(`${file.before?.id ?? ''}..${file.after?.id ?? ''}`));
  }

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
