import { z } from 'zod';
import type { LeftOut } from '../core/format/records.js';
import { UnusableTree } from './bundles.js';
import { MAX_FILE_BYTES } from './diff.js';
import type { Hub } from './hub.js';
import { type IgnoredFile, ignoredFileSchema } from './ignored-files.js';
import { asPointers, underLfs } from './linked/lfs.js';
import { declaredIn, submodulesOf } from './linked/submodules.js';
import {
  ABSENT_MODE,
  blobTexts,
  type Difference,
  differences,
  isRegular,
  objectSizes,
  parseDifferences,
  removal,
  SUBMODULE_MODE,
  type TreeEntry,
} from './objects.js';

// Works out an agent's change from what the script `TAKE` sent.

export interface Taken {
  tree: string;
  /** Absent when nothing was. */
  leftOut?: LeftOut;
}

/** The parts that `TAKE` describes. */
interface Parcel {
  commit: string;
  laid: string;
  files: string;
  raw: TreeEntry[];
  ignored: TreeEntry[];
  rules: Map<string, Pick<IgnoredFile, 'pattern' | 'source'>>;
  ignoredAtStart: Set<string>;
  staged: Difference[];
}

/** They are kept in the journal. */
const MAX_SUBMODULE_EDITS = 200;

/** `start` is the commit that the whole task started from. */
export async function readTaken(hub: Hub, sent: string, start: string): Promise<Taken> {
  const parcel = await unpack(hub, sent);
  const { commit, laid, files } = parcel;
  const [seen, dropped] = await Promise.all([
    differences(hub.git, laid, files).catch(() => {
      throw new UnusableTree('The sandbox names a commit that pilot did not give it.');
    }),
    newlyIgnored(hub, parcel, start),
  ]);
  const changed = await withoutConversions(hub, seen, parcel.raw);
  const { own, inSubmodules } = await splitAtSubmodules(hub, changed, parcel);
  const edits = [...own, ...dropped.map(({ path }) => removal(path))];
  const isAsSent =
    laid === commit && edits.length === seen.length && edits.every((edit, index) => edit === seen[index]?.after);
  const plain = isAsSent ? files : await hub.edit(commit, edits);
  const pointers = hub.without.includes('lfs') ? [] : await lfsEdits(hub, plain, edits, parcel);
  const tree = pointers.length === 0 ? plain : await hub.edit(plain, pointers);

  const ignored = await storeIgnored(hub, tree, [...parcel.ignored, ...dropped], parcel);
  if (ignored === null && inSubmodules.length === 0) return { tree };
  return { tree, leftOut: { ignored, inSubmodules: inSubmodules.slice(0, MAX_SUBMODULE_EDITS) } };
}

export async function readIgnored(hub: Hub, leftOut: LeftOut | undefined): Promise<IgnoredFile[]> {
  if (!leftOut?.ignored) return [];
  return z.array(ignoredFileSchema).parse(JSON.parse(await hub.git.text(['cat-file', 'blob', leftOut.ignored])));
}

async function unpack(hub: Hub, sent: string): Promise<Parcel> {
  const listing = await hub.git.text(['ls-tree', sent]).catch(() => {
    throw new UnusableTree("The sandbox's bundle lacks the tree that it names.");
  });
  const idOf = (type: string, name: string): string | undefined =>
    new RegExp(` ${type} (\\w+)\\t${name}$`, 'm').exec(listing)?.[1];
  const notes = ['start', 'rules', 'ignored-at-start', 'staged'].map((name) => idOf('blob', name) ?? '');
  const files = idOf('tree', 'files');
  const [texts] = await Promise.all([
    blobTexts(
      hub.git,
      notes.flatMap((id) => (id === '' ? [] : { id })),
    ),
    // Several steps to come need this listing, which is remembered.
    files && hub.list(files),
  ]);
  const [start = '', rules = '', ignoredAtStart = '', staged = ''] = notes.map((id) => texts.get(id));
  const [, commit, laid] = /^([0-9a-f]{40}) ([0-9a-f]{40})\n$/.exec(start) ?? [];
  if (commit === undefined || laid === undefined || files === undefined)
    throw new UnusableTree("The sandbox's bundle lacks the clone's files.");
  if (commit !== laid && (await hub.resolve(`${laid}^`)) !== commit)
    throw new UnusableTree('The sandbox names a commit that pilot did not give it.');
  const entriesOf = (name: string): Promise<TreeEntry[]> | [] => {
    const tree = idOf('tree', name);
    return tree === undefined ? [] : hub.list(tree);
  };
  return {
    commit,
    laid,
    files,
    raw: await entriesOf('raw'),
    ignored: await entriesOf('ignored'),
    rules: new Map(
      [...rules.matchAll(/([^\0]*)\0\d*\0([^\0]*)\0([^\0]*)\0/g)]
        .filter(([, , pattern]) => !pattern?.startsWith('!'))
        .map(([, source = '', pattern = '', path = '']) => [
          path,
          { pattern, source: source.endsWith('.gitignore') ? source : null },
        ]),
    ),
    ignoredAtStart: new Set(ignoredAtStart.split('\0')),
    staged: parseDifferences(staged),
  };
}

/** Files that an earlier attempt of the task added, and that the agent has since told git to ignore. */
async function newlyIgnored(hub: Hub, parcel: Parcel, start: string): Promise<TreeEntry[]> {
  const paths = new Set([...parcel.rules.keys()].filter((path) => !parcel.ignoredAtStart.has(path)));
  if (paths.size === 0 || start === parcel.commit) return [];
  const added = await differences(hub.git, start, parcel.commit);
  const earlier = new Set(added.flatMap(({ before, after }) => (before.mode === ABSENT_MODE ? after.path : [])));
  return (await hub.list(parcel.files)).filter(({ path }) => paths.has(path) && earlier.has(path));
}

/**
 * Undoes what git only converted. A file that was committed against its attributes, say with CRLF in spite of `text`,
 * would otherwise change on every line although nobody touched it.
 */
async function withoutConversions(hub: Hub, seen: Difference[], raw: readonly TreeEntry[]): Promise<TreeEntry[]> {
  const rawIds = new Map(raw.map(({ path, id }) => [path, id]));
  const edits: TreeEntry[] = [];
  for (const { before, after } of seen) {
    const id = await unconverted(hub, before.id, rawIds.get(after.path) ?? after.id, after.id);
    if (id !== before.id || after.mode !== before.mode) edits.push(id === after.id ? after : { ...after, id });
  }
  return edits;
}

/** Chooses between the blob that was laid, the bytes that are there now, and git's conversion of those. */
async function unconverted(hub: Hub, before: string, raw: string, converted: string): Promise<string> {
  if (raw === converted || raw === before) return raw;
  const blobs = [before, raw, converted].map((id) => ({ id }));
  if (Math.max(...(await objectSizes(hub.git, blobs)).values()) > MAX_FILE_BYTES) return converted;
  const texts = await blobTexts(hub.git, blobs, 'latin1');
  const [old = '', now = '', clean = ''] = blobs.map(({ id }) => texts.get(id));
  const withLf = (text: string): string => text.replaceAll('\r\n', '\n');
  if (withLf(old).replace(/\$Id:[^$\n]*\$/g, '$$Id$$') === clean) return before;
  return old.includes('\r\n') && withLf(now) === clean ? raw : converted;
}

/** A submodule's files belong to another repository, so only a move of its link is the task's to commit. */
async function splitAtSubmodules(
  hub: Hub,
  edits: TreeEntry[],
  { commit, files, staged }: Parcel,
): Promise<{ own: TreeEntry[]; inSubmodules: LeftOut['inSubmodules'] }> {
  const submodules = await submodulesOf(hub.git, commit);
  if (submodules.length === 0) return { own: edits, inSubmodules: [] };
  const declared = await declaredIn(hub.git, files);
  const isIn = (folder: string, { path }: TreeEntry): boolean => `${path}/`.startsWith(`${folder}/`);
  let own = edits.filter((edit) => !submodules.some(({ path }) => isIn(path, edit)));
  let inSubmodules: LeftOut['inSubmodules'] = [];
  for (const { path } of submodules) {
    if (declared.has(path)) {
      const moved = staged.filter(({ after }) => after.path === path && after.mode === SUBMODULE_MODE);
      const inside = edits.filter((edit) => isIn(path, edit) && (edit.path !== path || isRegular(edit)));
      own = own.concat(moved.map(({ after }) => after));
      inSubmodules = inSubmodules.concat(inside.map((edit) => ({ ...edit, submodule: path })));
    } else {
      // It is a submodule no more, so whatever lies there now is the project's own.
      own = own.concat(removal(path), await hub.list(files, [path]));
    }
  }
  return { own, inSubmodules };
}

/** Pointers for the changed files that belong in LFS, and content for the files that have left it. */
async function lfsEdits(hub: Hub, tree: string, edits: TreeEntry[], { commit, laid }: Parcel): Promise<TreeEntry[]> {
  const pointers = await asPointers(hub, await underLfs(hub.git, tree, edits));
  if (laid === commit || !edits.some(({ path }) => path.endsWith('.gitattributes'))) return pointers;
  const edited = new Set(edits.map(({ path }) => path));
  const untouched = (await differences(hub.git, commit, laid)).flatMap(({ before, after }) =>
    isRegular(before) && !edited.has(after.path) ? after : [],
  );
  const staying = new Set(await underLfs(hub.git, tree, untouched));
  return [...pointers, ...untouched.filter((entry) => !staying.has(entry))];
}

/** Returns the blob that lists them, or null when there are none. */
async function storeIgnored(hub: Hub, tree: string, entries: TreeEntry[], { rules }: Parcel): Promise<string | null> {
  if (entries.length === 0) return null;
  const tracked = await hub.list(tree);
  const paths = new Set(tracked.map(({ path }) => path));
  const links = tracked.filter(({ mode }) => mode === SUBMODULE_MODE);
  const ignored = entries.flatMap(({ path, id }): IgnoredFile[] => {
    const rule = rules.get(path);
    const isElsewhere = paths.has(path) || links.some((link) => path.startsWith(`${link.path}/`));
    return rule === undefined || isElsewhere ? [] : [{ path, id, ...rule }];
  });
  return ignored.length === 0 ? null : hub.store(JSON.stringify(ignored));
}
