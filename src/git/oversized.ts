import { MAX_CHANGE_BYTES, MAX_FILE_BYTES } from './diff.js';
import type { Hub } from './hub.js';
import { differences, objectSizes } from './objects.js';

/**
 * The tree without the changes that the gate refuses for their size, and their paths. A branch that holds such a file
 * even for a moment leaves it in the person's repository for weeks.
 */
export async function withoutOversized(
  hub: Hub,
  from: string,
  tree: string,
): Promise<{ tree: string; paths: string[] }> {
  const changes = await differences(hub.git, from, tree);
  const sizes = await objectSizes(hub.git, changes.flatMap(Object.values));
  const sizeOf = ({ id }: { id: string }): number => sizes.get(id) ?? 0;
  let total = 0;
  const oversized = changes
    .filter(({ before }) => sizeOf(before) <= MAX_FILE_BYTES)
    .sort((a, b) => sizeOf(a.after) - sizeOf(b.after))
    .filter(({ after }) => {
      total += sizeOf(after);
      return sizeOf(after) > MAX_FILE_BYTES || total > MAX_CHANGE_BYTES;
    })
    .map(({ before }) => before);
  return {
    tree: oversized.length === 0 ? tree : await hub.edit(tree, oversized),
    paths: oversized.map(({ path }) => path),
  };
}
