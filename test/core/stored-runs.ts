import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

export const STORED_RUNS = [
  'answered',
  'budget',
  'finished',
  'keep-going',
  'lanes',
  'plan-changed',
  'restacked',
  'verdict',
];

const BLOCK = 512;

/** The journal of a run that the first release stored, and what its `pilot status --json` said of it. */
export function storedRun(name: string) {
  const tar = gunzipSync(readFileSync(new URL(`../release/fixtures/0.1.0/${name}.tar.gz`, import.meta.url)));
  // Unpacking would write a repository and a hub to the disk, for each mutant.
  const read = (path: string) => {
    const header = tar.indexOf(`./${path}\0`);
    const size = Number.parseInt(tar.toString('ascii', header + 124, header + 136), 8);
    return tar.toString('utf8', header + BLOCK, header + BLOCK + size);
  };
  const lines = read('shop/tmp/koryluspilot/plan/journal.jsonl').trimEnd().split('\n');
  return { entries: lines.map((line) => JSON.parse(line)), status: JSON.parse(read('status.json')) };
}
