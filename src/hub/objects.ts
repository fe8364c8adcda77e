import type { Git } from './git.js';

export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
}

export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

export async function listTree(git: Git, treeish: string, paths: readonly string[] = []): Promise<TreeEntry[]> {
  const args = ['ls-tree', '-r', '-z', treeish, '--', ...paths];
  const listing = String(await (/^[0-9a-f]{40}$/.test(treeish) ? git.remembered(args) : git.bytes(args)));
  return [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)].map(([, mode = '', id = '', path = '']) => ({
    mode,
    id,
    path,
  }));
}

export async function objectSizes(git: Git, ids: readonly string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const listing = await git.text(['cat-file', '--batch-check=%(objectname) %(objectsize)'], {
    input: `${ids.join('\n')}\n`,
  });
  return new Map([...listing.matchAll(/^(\w+) (\d+)$/gm)].map(([, id = '', size]) => [id, Number(size)]));
}

/** Many blobs, through one git process. */
export async function blobTexts(git: Git, ids: readonly string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (ids.length === 0) return texts;
  const wanted = [...new Set(ids)];
  const output = await git.bytes(['cat-file', '--batch=%(objectsize)'], { input: `${wanted.join('\n')}\n` });
  let offset = 0;
  for (const id of wanted) {
    const start = output.indexOf('\n', offset) + 1;
    const end = start + Number(output.toString('latin1', offset, start));
    texts.set(id, output.toString('utf8', start, end));
    offset = end + 1;
  }
  return texts;
}
