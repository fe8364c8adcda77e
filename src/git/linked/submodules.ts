import { createReadStream } from 'node:fs';
import { orElse } from '../../support/debug.js';
import type { Git } from '../git.js';
import type { Hub } from '../hub.js';
import { listTree, SUBMODULE_MODE } from '../objects.js';

/** A link to a commit of another repository, which `.gitmodules` declares. */
export interface Submodule {
  path: string;
  commit: string;
  /** It has `update = none`, so git leaves it empty unless asked. */
  isOptional: boolean;
}

/** One commit of a submodule as the hub holds it, without its history. */
export interface HeldSubmodule {
  /** A tree with two entries: the commit's own `tree`, and its text as the blob `commit`. */
  id: string;
  tree: string;
}

export async function submodulesOf(git: Git, treeish: string): Promise<Submodule[]> {
  const links = (await listTree(git, treeish)).filter(({ mode }) => mode === SUBMODULE_MODE);
  if (links.length === 0) return [];
  const declared = await declaredIn(git, treeish);
  return links.flatMap(({ path, id }) => {
    const settings = declared.get(path);
    return settings === undefined ? [] : { path, commit: id, ...settings };
  });
}

/** The entries of a tree's `.gitmodules`, by path. */
export async function declaredIn(git: Git, treeish: string): Promise<Map<string, Pick<Submodule, 'isOptional'>>> {
  const listing = await git.text(['config', '-z', `--blob=${treeish}:.gitmodules`, '--list']).catch(orElse(''));
  const settings = listing.split('\0');
  return new Map(
    settings.flatMap((setting) => {
      const [, section, path] = /^(submodule\..*)\.path\n(.*?)\/*$/s.exec(setting) ?? [];
      return path === undefined ? [] : [[path, { isOptional: settings.includes(`${section}.update\nnone`) }] as const];
    }),
  );
}

export async function heldSubmodule(hub: Hub, commit: string): Promise<HeldSubmodule | null> {
  const input = `${refOf(commit)}\n${refOf(commit)}:tree\n`;
  const listing = await hub.git.text(['cat-file', '--batch-check=%(objectname)'], { input });
  const [, id, tree] = /^(\w+)\n(\w+)$/.exec(listing) ?? [];
  return id === undefined || tree === undefined ? null : { id, tree };
}

/** Copies one commit's files from the submodule's repository. Its parents stay out, so it is kept as a blob. */
export async function holdSubmodule(hub: Hub, source: Git, commit: string): Promise<void> {
  const tree = await source.text(['rev-parse', `${commit}^{tree}`]);
  await hub.withScratchFile(async (pack) => {
    await source.bytes(['pack-objects', '--stdout', '--revs', '--quiet'], { input: `${tree}\n`, appendTo: pack });
    await hub.git.text(['index-pack', '--stdin'], { input: createReadStream(pack) });
  });
  const text = await hub.store(await source.bytes(['cat-file', 'commit', commit]));
  const input = `100644 blob ${text}\tcommit\n040000 tree ${tree}\ttree\n`;
  await hub.setRef(refOf(commit), await hub.git.text(['mktree'], { input }));
}

function refOf(commit: string): string {
  return `refs/pilot/submodules/${commit}`;
}
