import { posix } from 'node:path';
import type { Hub } from './hub.js';
import { blobTexts, isRegular, LINK_MODE, objectSizes, type TreeEntry } from './objects.js';

const MOST_LINKS = 4;

export interface FolderContents {
  files: Map<string, { bytes: Buffer; isExecutable: boolean }>;
  /** The paths of those that did not fit. */
  leftOut: string[];
}

/** The files below some folders of a commit, smallest first until `maxBytes`. Links within the commit are followed. */
export async function readFolders(
  hub: Hub,
  commit: string,
  folders: readonly string[],
  maxBytes: number,
): Promise<FolderContents> {
  const entries = await hub.list(commit);
  const at = async (path: string, shownAs: string, links: number): Promise<TreeEntry[]> => {
    const moved = (entry: TreeEntry): string => shownAs + entry.path.slice(path.length);
    const own = entries.filter((entry) => isWithin(entry.path, path) || isWithin(path, entry.path));
    const found = own.map(async (entry): Promise<TreeEntry[]> => {
      if (isRegular(entry)) return isWithin(entry.path, path) ? [{ ...entry, path: moved(entry) }] : [];
      if (entry.mode !== LINK_MODE || links === MOST_LINKS) return [];
      const target = String(await hub.git.remembered(['cat-file', 'blob', entry.id]));
      if (target.startsWith('/')) return [];
      const real = posix.join(posix.dirname(entry.path), target, path.slice(entry.path.length)).replace(/\/$/, '');
      return at(real, moved(entry), links + 1);
    });
    return (await Promise.all(found)).flat();
  };
  const found = (await Promise.all(folders.map((folder) => at(folder, folder, 0)))).flat();
  const sizes = await objectSizes(hub.git, found);
  const sizeOf = ({ id }: TreeEntry): number => sizes.get(id) ?? 0;
  let room = maxBytes;
  const fitting = found
    .toSorted((a, b) => sizeOf(a) - sizeOf(b))
    .filter((entry) => {
      room -= sizeOf(entry);
      return room >= 0 && !entry.path.includes('\n');
    });
  const texts = await blobTexts(hub.git, fitting, 'latin1');
  const files = new Map(
    fitting.map(({ path, id, mode }) => [
      path,
      { bytes: Buffer.from(texts.get(id) ?? '', 'latin1'), isExecutable: mode === '100755' },
    ]),
  );
  return { files, leftOut: found.map(({ path }) => path).filter((path) => !files.has(path)) };
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}
