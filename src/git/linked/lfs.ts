import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, posix, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orElse } from '../../support/debug.js';
import { readText } from '../../support/files.js';
import { type Git, withScratchFile } from '../git.js';
import type { Hub } from '../hub.js';
import { blobTexts, isRegular, listTree, objectSizes, type TreeEntry } from '../objects.js';

// The hub holds an LFS file's content as an ordinary blob, so neither it nor a sandbox needs git-lfs.

export interface Pointer {
  /** The SHA-256 of the content. */
  oid: string;
  size: number;
}

export type LfsFile = TreeEntry & Pointer;

const VERSION = 'version https://git-lfs.github.com/spec/v1';
const POINTER = /^version \S+\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$/;
const MAX_POINTER_BYTES = 1024;
const MAX_TEXT_BYTES = 2 ** 20;

/** The files of a tree that are pointers into LFS. */
export async function lfsFilesOf(git: Git, treeish: string): Promise<LfsFile[]> {
  const entries = await underLfs(git, treeish, await listTree(git, treeish));
  const pointers = await pointersAmong(git, entries);
  return entries.flatMap((entry) => {
    const pointer = pointers.get(entry.id);
    return pointer === undefined || pointer.size === 0 ? [] : { ...entry, ...pointer };
  });
}

/** Those of `entries` that the tree's attributes give to LFS. */
export async function underLfs(git: Git, treeish: string, entries: readonly TreeEntry[]): Promise<TreeEntry[]> {
  const files = entries.filter(isRegular);
  if (files.length === 0 || !(await mentionsLfs(git, treeish))) return [];
  const listing = await withScratchFile(async (index) => {
    const env = { GIT_INDEX_FILE: index };
    await git.text(['-c', 'core.splitIndex=false', '-c', 'core.fsmonitor=', 'read-tree', treeish], { env });
    const input = files.map(({ path }) => `${path}\0`).join('');
    return git.text(['-c', 'core.fsmonitor=', 'check-attr', '--cached', '-z', '--stdin', 'filter'], { env, input });
  });
  const filters = listing.split('\0');
  return files.filter((_, index) => filters[index * 3 + 2] === 'lfs');
}

/** Pointers to take the place of these files' content, which the hub keeps. A pointer or an empty file needs none. */
export async function asPointers(hub: Hub, entries: readonly TreeEntry[]): Promise<TreeEntry[]> {
  const pointers = await pointersAmong(hub.git, entries);
  const made: TreeEntry[] = [];
  for (const entry of entries.filter(({ id }) => !pointers.has(id))) {
    const { oid, size } = await hub.withScratchFile(async (file) => {
      await hub.git.bytes(['cat-file', 'blob', entry.id], { appendTo: file });
      return pointerTo(file);
    });
    if (size === 0) continue;
    await remember(hub, oid, entry.id);
    made.push({ ...entry, id: await hub.store(`${VERSION}\noid sha256:${oid}\nsize ${size}\n`) });
  }
  return made;
}

/** The tree with the content of those LFS files among `entries` that are small texts, so that the checks can read them. */
export async function withLfsTexts(hub: Hub, treeish: string, entries: readonly TreeEntry[]): Promise<string> {
  const pointers = await pointersAmong(hub.git, entries);
  const texts: TreeEntry[] = [];
  for (const entry of entries) {
    const pointer = pointers.get(entry.id);
    const id = pointer !== undefined && pointer.size <= MAX_TEXT_BYTES ? await heldBlob(hub, pointer.oid) : null;
    if (id !== null && !(await hub.git.bytes(['cat-file', 'blob', id])).includes(0)) texts.push({ ...entry, id });
  }
  return texts.length === 0 ? treeish : hub.edit(treeish, texts);
}

/** The blob that holds an object's content, or null. */
export function heldBlob(hub: Hub, oid: string): Promise<string | null> {
  return readText(join(blobNamesOf(hub), oid));
}

/** Where git-lfs keeps a repository's objects. */
export async function storageOf(git: Git): Promise<string> {
  const [common, storage] = await Promise.all([
    git.text(['rev-parse', '--path-format=absolute', '--git-common-dir']),
    git.text(['config', '--default=lfs', '--get', 'lfs.storage'], { withPersonsConfig: true }),
  ]);
  return resolve(common, storage, 'objects');
}

export async function isStored(storage: string, { oid, size }: Pointer): Promise<boolean> {
  return (await stat(objectPath(storage, oid)).catch(orElse(null)))?.size === size;
}

export async function holdObjects(hub: Hub, storage: string, pointers: readonly Pointer[]): Promise<void> {
  if (pointers.length === 0) return;
  const input = pointers.map(({ oid }) => `${objectPath(storage, oid)}\n`).join('');
  const ids = (await hub.git.text(['hash-object', '-w', '--no-filters', '--stdin-paths'], { input })).split('\n');
  for (const [index, { oid }] of pointers.entries()) await remember(hub, oid, ids[index] ?? '');
}

export function holdsLfs(hub: Hub): boolean {
  return existsSync(blobNamesOf(hub));
}

/** Writes to `storage` the objects that `commit` and its history point to, beyond the commits in `known`. */
export async function deliverObjects(hub: Hub, storage: string, commit: string, known: string[]): Promise<void> {
  const input = [commit, ...known.map((each) => `^${each}`), ''].join('\n');
  const ids = await hub.git.text(['rev-list', '--objects', '--no-object-names', '--ignore-missing', '--stdin'], {
    input,
  });
  const objects = ids.split('\n').flatMap((id) => (id === '' ? [] : { id }));
  for (const pointer of (await pointersAmong(hub.git, objects)).values()) {
    const blob = await heldBlob(hub, pointer.oid);
    if (blob === null || (await isStored(storage, pointer))) continue;
    const path = objectPath(storage, pointer.oid);
    const draft = join(dirname(storage), 'tmp', `${pointer.oid}-${process.pid}`);
    await Promise.all([path, draft].map((each) => mkdir(dirname(each), { recursive: true })));
    await rm(draft, { force: true });
    await hub.git.bytes(['cat-file', 'blob', blob], { appendTo: draft });
    await rename(draft, path);
  }
}

async function mentionsLfs(git: Git, treeish: string): Promise<boolean> {
  const ids = (await listTree(git, treeish)).flatMap(({ path, id }) =>
    posix.basename(path) === '.gitattributes' ? id : [],
  );
  return ids.length > 0 && (await git.remembered(['show', '--no-textconv', ...ids])).includes('filter=lfs');
}

/** By the id of the blob. */
async function pointersAmong(git: Git, objects: readonly { id: string }[]): Promise<Map<string, Pointer>> {
  const sizes = await objectSizes(git, objects);
  const small = [...sizes].flatMap(([id, size]) => (size < MAX_POINTER_BYTES ? { id } : []));
  return new Map(
    [...(await blobTexts(git, small))].flatMap(([id, text]) => {
      const [, oid, size] = POINTER.exec(text) ?? [];
      return oid === undefined ? [] : [[id, { oid, size: Number(size) }] as const];
    }),
  );
}

async function pointerTo(file: string): Promise<Pointer> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return { oid: hash.digest('hex'), size: (await stat(file)).size };
}

async function remember(hub: Hub, oid: string, blob: string): Promise<void> {
  await mkdir(blobNamesOf(hub), { recursive: true });
  await writeFileAtomic(join(blobNamesOf(hub), oid), blob);
}

/** Holds a file for each object, with the id of its blob. */
function blobNamesOf(hub: Hub): string {
  return join(hub.git.dir, 'lfs-blobs');
}

function objectPath(storage: string, oid: string): string {
  return join(storage, oid.slice(0, 2), oid.slice(2, 4), oid);
}
