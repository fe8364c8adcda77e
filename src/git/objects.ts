import { orElse } from '../support/debug.js';
import type { Git } from './git.js';

export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
}

/** One path on the two sides of a diff. A side that lacks it has a `removal`. */
export interface Difference {
  before: TreeEntry;
  after: TreeEntry;
}

const LIST = ['ls-tree', '-r', '-z'];

export const ABSENT_MODE = '000000';
export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

/** The entry that takes a path out of a tree. */
export function removal(path: string): TreeEntry {
  return { mode: ABSENT_MODE, id: '0'.repeat(40), path };
}

export function isRegular({ mode }: TreeEntry): boolean {
  return mode.startsWith('100');
}

export async function differences(git: Git, from: string, to: string): Promise<Difference[]> {
  return parseDifferences(await git.text(['diff-tree', '-r', '-z', '--ignore-submodules=none', from, to]));
}

/** Reads git's `--raw -z` format, without renames. */
export function parseDifferences(raw: string): Difference[] {
  return [...raw.matchAll(/:(\d{6}) (\d{6}) (\w{40}) (\w{40}) [A-Z]\0([^\0]+)\0/g)].map(
    ([, oldMode = '', mode = '', oldId = '', id = '', path = '']) => ({
      before: { mode: oldMode, id: oldId, path },
      after: { mode, id, path },
    }),
  );
}

/** Whether the repository has this commit with all of its files, which a partial clone need not. */
export function isComplete(git: Git, commit: string): Promise<boolean> {
  return git
    .text(['rev-list', '--objects', '--no-walk', '--quiet', '--missing=print', commit, '--'])
    .then((missing) => missing === '', orElse(false));
}

export function isObjectId(revision: string): boolean {
  return /^[0-9a-f]{40}$/.test(revision);
}

export async function listTree(git: Git, treeish: string, paths: readonly string[] = []): Promise<TreeEntry[]> {
  const args = [...LIST, treeish, '--', ...paths];
  return parseListing(await (isObjectId(treeish) ? git.remembered(args) : git.bytes(args)));
}

/** One file's entry. It starts no process when the whole tree has just been listed. */
export async function entryAt(git: Git, treeish: string, path: string): Promise<TreeEntry | undefined> {
  const whole = await git.recalled([...LIST, treeish, '--']);
  const isIt = (entry: TreeEntry): boolean => entry.path === path;
  if (whole === undefined) return (await listTree(git, treeish, [path])).find(isIt);
  const end = Buffer.from(`\t${path}\0`);
  // Another path may end in a tab and this one.
  for (let at = whole.indexOf(end); at !== -1; at = whole.indexOf(end, at + 1)) {
    const entry = parseListing(whole.subarray(whole.lastIndexOf(0, at) + 1, at + end.length)).find(isIt);
    if (entry !== undefined) return entry;
  }
  return undefined;
}

function parseListing(listing: Buffer): TreeEntry[] {
  return [...String(listing).matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)].map(([, mode = '', id = '', path = '']) => ({
    mode,
    id,
    path,
  }));
}

export async function objectSizes(git: Git, objects: readonly { id: string }[]): Promise<Map<string, number>> {
  if (objects.length === 0) return new Map();
  const input = objects.map(({ id }) => `${id}\n`).join('');
  const listing = await git.text(['cat-file', '--batch-check=%(objectname) %(objectsize)'], { input });
  return new Map([...listing.matchAll(/^(\w+) (\d+)$/gm)].map(([, id = '', size]) => [id, Number(size)]));
}

/** Many blobs, through one git process. */
export async function blobTexts(
  git: Git,
  blobs: readonly { id: string }[],
  encoding: BufferEncoding = 'utf8',
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (blobs.length === 0) return texts;
  const wanted = [...new Set(blobs.map(({ id }) => id))];
  const output = await git.bytes(['cat-file', '--batch=%(objectsize)'], { input: `${wanted.join('\n')}\n` });
  let offset = 0;
  for (const id of wanted) {
    const start = output.indexOf('\n', offset) + 1;
    const end = start + Number(output.toString('latin1', offset, start));
    texts.set(id, output.toString(encoding, start, end));
    offset = end + 1;
  }
  return texts;
}
