import { posix } from 'node:path';
import { type Hub, PILOT_IDENTITY } from '../hub.js';
import type { TreeEntry } from '../objects.js';
import { heldBlob, lfsFilesOf } from './lfs.js';
import { heldSubmodule, submodulesOf } from './submodules.js';

/**
 * A commit as it lies in a sandbox. Submodules and LFS content are plain files there, so one checkout lays everything,
 * and one diff shows every edit.
 */
export interface Layout {
  commit: string;
  /** A child of `commit` that holds those plain files. It is `commit` itself when there are none. */
  expanded: string;
  /** A child of `expanded` with an earlier attempt's edits under submodules, or else `expanded` itself. */
  edited: string;
  /** Parents come before the submodules nested in them. `held` is as in `HeldSubmodule`. */
  submodules: { path: string; held: string }[];
  hasLfs: boolean;
}

type Expansion = Pick<Layout, 'submodules' | 'hasLfs'> & { entries: TreeEntry[] };

/** What the hub does not hold stays as git leaves it: an empty folder, or a pointer. */
export async function layoutOf(hub: Hub, commit: string, edits: readonly TreeEntry[] = []): Promise<Layout> {
  const found: Expansion = { entries: [], submodules: [], hasLfs: false };
  await expand(hub, commit, '', found);
  const child = async (parent: string, entries: readonly TreeEntry[]): Promise<string> =>
    entries.length === 0 ? parent : hub.commit(await hub.edit(parent, entries), parent, 'Laid out', PILOT_IDENTITY);
  const { entries, ...rest } = found;
  const expanded = await child(commit, entries);
  return { commit, expanded, edited: await child(expanded, edits), ...rest };
}

/** Whether the commit lies in a sandbox just as it is. */
export async function isPlain(hub: Hub, commit: string): Promise<boolean> {
  const found: Expansion = { entries: [], submodules: [], hasLfs: false };
  await expand(hub, commit, '', found);
  return !found.hasLfs && found.submodules.length === 0;
}

async function expand(hub: Hub, treeish: string, folder: string, found: Expansion): Promise<void> {
  for (const { mode, path, oid } of hub.without.includes('lfs') ? [] : await lfsFilesOf(hub.git, treeish)) {
    const id = await heldBlob(hub, oid);
    if (id === null) continue;
    found.entries.push({ mode, id, path: posix.join(folder, path) });
    found.hasLfs = true;
  }
  for (const submodule of hub.without.includes('submodules') ? [] : await submodulesOf(hub.git, treeish)) {
    const held = await heldSubmodule(hub, submodule.commit);
    if (held === null) continue;
    const path = posix.join(folder, submodule.path);
    found.submodules.push({ path, held: held.id });
    for (const entry of await hub.list(held.tree)) found.entries.push({ ...entry, path: `${path}/${entry.path}` });
    await expand(hub, held.tree, path, found);
  }
}
