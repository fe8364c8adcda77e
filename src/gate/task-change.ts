import { type Change, readChange } from '../git/diff.js';
import type { Hub } from '../git/hub.js';
import { holdsLfs, withLfsTexts } from '../git/linked/lfs.js';
import { differences } from '../git/objects.js';

/** A task's change as the checks read it. An attribute must not hide a secret or a test behind an LFS pointer. */
export async function readTaskChange(hub: Hub, from: string, to: string, ignore: string[] = []): Promise<Change> {
  const changed = holdsLfs(hub) ? await differences(hub.git, from, to) : [];
  const [old, now] = [changed.map(({ before }) => before), changed.map(({ after }) => after)];
  const [before, after] = await Promise.all([withLfsTexts(hub, from, old), withLfsTexts(hub, to, now)]);
  return readChange(hub.git, before, after, { ignore });
}
