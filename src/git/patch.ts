import { createReadStream } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { Hub } from './hub.js';

export interface FileStat {
  path: string;
  oldPath: string;
  /** Both are null for a binary file. */
  added: number | null;
  removed: number | null;
}

interface Selection {
  /** These come first, in this order. */
  order: readonly string[];
  without: readonly string[];
  maxBytes: number;
}

const DIFF = ['-c', 'core.quotePath=false', 'diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv'];
const STAT_ENTRY = /(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g;

export async function fileStats(hub: Hub, from: string, to: string): Promise<FileStat[]> {
  const listing = await hub.git.text([...DIFF, '-z', '--numstat', from, to]);
  const count = (figure = '-'): number | null => (figure === '-' ? null : Number(figure));
  return [...listing.matchAll(STAT_ENTRY)].map(([, added, removed, oldPath, path = '']) => ({
    path,
    oldPath: oldPath ?? path,
    added: count(added),
    removed: count(removed),
  }));
}

/** The start of a diff, for a reader. */
export function readPatch(
  hub: Hub,
  from: string,
  to: string,
  { order, without, maxBytes }: Selection,
): Promise<{ text: string; isCut: boolean }> {
  return hub.withScratchFile((file) =>
    hub.withScratchFile(async (orderFile) => {
      // Its lines are globs.
      await writeFile(
        orderFile,
        order.map((path) => path.replace(/[\\*?[#]/g, '\\$&').replaceAll('\n', '?')).join('\n'),
      );
      const paths = without.map((path) => `:(exclude,literal)${path}`);
      await hub.git.text([...DIFF, '-p', `-O${orderFile}`, `--output=${file}`, from, to, '--', ...paths], {
        env: { GIT_LITERAL_PATHSPECS: '0' },
      });
      return {
        text: await text(createReadStream(file, { end: maxBytes - 1 })),
        isCut: (await stat(file)).size > maxBytes,
      };
    }),
  );
}
