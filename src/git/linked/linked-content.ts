import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Environment } from '../../support/environment.js';
import { PilotError } from '../../support/errors.js';
import { counted, oneLine, shellWord } from '../../support/text.js';
import { Git } from '../git.js';
import type { Hub, Without } from '../hub.js';
import { isComplete } from '../objects.js';
import { heldBlob, holdObjects, isStored, type LfsFile, lfsFilesOf, storageOf } from './lfs.js';
import { heldSubmodule, holdSubmodule, type Submodule, submodulesOf } from './submodules.js';

// Linked content is what a commit only points to: submodules and LFS objects. It comes from the person's checkout.

/** Linked content that the checkout does not have. Paths start at the top of the repository. */
export type Lack =
  | { kind: 'submodules'; path: string; commit: string; isCheckedOut: boolean }
  /** `owner` is the submodule that the file is in, or empty. */
  | { kind: 'lfs'; path: string; commit: string; owner: string };

export interface Search {
  root: string;
  env: Environment;
  without: Without;
  /** Takes a copy of all that is found. Null only to look. */
  hub: Hub | null;
}

/** One repository's part of a commit: the project's own, or a submodule's. */
interface Part {
  git: Git;
  treeish: string;
  commit: string;
  path: string;
}

/** Looks for all that `commit` links to, in nested submodules too, and returns what is not there. */
export function gatherLinked(git: Git, commit: string, search: Search): Promise<Lack[]> {
  return gather({ git, treeish: commit, commit, path: '' }, search);
}

/** `isHead` says that the person has the commit checked out, so that git's everyday commands fetch for it. */
export function lackError(lacks: readonly Lack[], isHead: boolean): PilotError {
  const kinds = [...new Set(lacks.map(({ kind }) => kind))];
  const files = lacks.filter(({ kind }) => kind === 'lfs');
  const lines = [
    ...lacks.flatMap((lack) => (lack.kind === 'submodules' ? describeLack(lack) : [])).slice(0, 5),
    ...files
      .slice(0, 1)
      .map(({ path }) => `Your checkout lacks ${counted(files.length, 'file')} of Git LFS, such as ${oneLine(path)}.`),
  ];
  const commands = new Set(lacks.map((lack) => cureFor(lack, isHead)));
  return new PilotError(
    lines.join('\n'),
    `Run \`${[...commands].join(' && ')}\`. If the work and its tests can do without, put \`without = ${JSON.stringify(kinds)}\` under [sandbox].`,
  );
}

export function describeLack(lack: Lack): string {
  const path = oneLine(lack.path);
  if (lack.kind === 'lfs') return `Your checkout lacks the content of ${path} in Git LFS.`;
  return lack.isCheckedOut
    ? `The submodule ${path} lacks commit ${lack.commit.slice(0, 8)} in your checkout.`
    : `The submodule ${path} is not checked out.`;
}

export function cureFor(lack: Lack, isHead: boolean): string {
  if (lack.kind === 'lfs') {
    const git = lack.owner === '' ? 'git' : `git -C ${shellWord(lack.owner)}`;
    // The person's settings may leave some files out.
    const all = '--include= --exclude=';
    return isHead && lack.owner === '' ? `git lfs pull ${all}` : `${git} lfs fetch ${all} origin ${lack.commit}`;
  }
  return isHead || !lack.isCheckedOut
    ? 'git submodule update --init --recursive'
    : `git -C ${shellWord(lack.path)} fetch origin ${lack.commit}`;
}

async function gather(part: Part, search: Search): Promise<Lack[]> {
  const lacks = search.without.includes('lfs') ? [] : await gatherLfs(part, search);
  if (search.without.includes('submodules')) return lacks;
  for (const submodule of await submodulesOf(part.git, part.treeish))
    lacks.push(...(await gatherSubmodule({ ...submodule, path: posix.join(part.path, submodule.path) }, search)));
  return lacks;
}

async function gatherSubmodule({ path, commit, isOptional }: Submodule, search: Search): Promise<Lack[]> {
  const { hub } = search;
  const held = hub && (await heldSubmodule(hub, commit));
  if (hub && held) return gather({ git: hub.git, treeish: held.tree, commit, path }, search);
  const git = gitAt(path, search);
  if (git === null || !(await isComplete(git, commit)))
    return isOptional ? [] : [{ kind: 'submodules', path, commit, isCheckedOut: git !== null }];
  if (hub) await holdSubmodule(hub, git, commit);
  return gather({ git, treeish: commit, commit, path }, search);
}

async function gatherLfs({ git, treeish, commit, path: owner }: Part, search: Search): Promise<Lack[]> {
  const { hub } = search;
  const wanted: LfsFile[] = [];
  for (const file of await lfsFilesOf(git, treeish)) if (!(hub && (await heldBlob(hub, file.oid)))) wanted.push(file);
  if (wanted.length === 0) return [];
  const source = gitAt(owner, search);
  const storage = source && (await storageOf(source));
  const isThere = await Promise.all(wanted.map((file) => storage !== null && isStored(storage, file)));
  const found = wanted.filter((_, index) => isThere[index]);
  if (hub && storage) await holdObjects(hub, storage, found);
  return wanted
    .filter((_, index) => !isThere[index])
    .map(({ path }) => ({ kind: 'lfs', path: posix.join(owner, path), commit, owner }));
}

function gitAt(path: string, { root, env }: Search): Git | null {
  const dir = join(root, path, '.git');
  return existsSync(dir) ? new Git(dir, env) : null;
}
