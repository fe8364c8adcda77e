import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { isDiskFull } from '../support/errors.js';
import { complaintOf } from './git.js';
import type { Hub } from './hub.js';
import type { Layout } from './linked/layout.js';

/** The sandbox gave no tree that pilot can accept. The message is for the agent and the person. */
export class UnusableTree extends Error {}

/** Writes a layout and its history to a bundle, less what a clone that holds `known` has already. */
export async function writeBundle(hub: Hub, file: string, layout: Layout, known: string | null): Promise<void> {
  const { edited, submodules } = layout;
  // `git bundle create` needs a ref, which would take two more processes at every hand-over.
  await writeFile(file, `# v2 git bundle\n${known === null ? '' : `-${known} \n`}${edited} refs/pilot/sent\n\n`);
  try {
    await appendPack(hub, file, [edited, ...submodules.map(({ held }) => held)], known);
  } catch (error) {
    // The clone names `known`, and may name something that the hub has never held.
    if (known === null) throw error;
    await writeBundle(hub, file, layout, null);
  }
}

export async function appendPack(
  hub: Hub,
  file: string,
  wanted: readonly string[],
  known: string | null,
): Promise<void> {
  // git leaves out the files of a known commit only when it is a parent, which an expanded one never is.
  const had = known === null ? [] : [`^${known}`, `^${known}^{tree}`];
  await hub.git.bytes(['pack-objects', '--stdout', '--revs', '--thin', '--delta-base-offset', '--quiet'], {
    input: [...wanted, ...had, ''].join('\n'),
    appendTo: file,
  });
}

const HEADER_BYTES = 256;
const HEADER = /^# v2 git bundle\n([0-9a-f]{40}) [!-~]+\n\n/;

/**
 * Checks every object of a sandbox's bundle, stores them, and returns the id that it names. `git fetch` will not do:
 * before git 2.46 it skips those checks for a bundle.
 */
export async function receiveBundle(hub: Hub, file: string): Promise<string> {
  const start = await text(createReadStream(file, { end: HEADER_BYTES, encoding: 'latin1' }));
  const [header, named] = HEADER.exec(start) ?? [];
  if (header === undefined || named === undefined)
    throw new UnusableTree('The sandbox sent something other than a git bundle.');
  try {
    const input = createReadStream(file, { start: header.length });
    await hub.git.text(['index-pack', '--stdin', '--strict'], { input });
  } catch (error) {
    const complaint = complaintOf(error);
    if (complaint === '' || isDiskFull(complaint)) throw error;
    throw new UnusableTree(`git refuses the files in the clone:\n${complaint}`);
  }
  return named;
}
