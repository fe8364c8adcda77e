import { ExecaError } from 'execa';
import { PilotError } from '../support/errors.js';
import { complaintOf } from './git.js';
import type { Identity } from './hub.js';
import { type Hub, PILOT_IDENTITY } from './hub.js';

export interface Merge {
  /** With markers in the files that conflict. */
  tree: string;
  conflicts: string[];
}

/** From one commit to another. */
export type Range = readonly [from: string, to: string];

/** Applies a range's change to `onto`, all in the hub. `keep` is a path that stays as `onto` has it. */
export async function applyRange(hub: Hub, onto: string, range: Range, keep: string): Promise<Merge> {
  const kept = keep.startsWith('../') ? [] : [{ path: keep, content: await hub.read(onto, keep) }];
  const [from = '', to = ''] = await Promise.all(range.map((commit) => hub.overlay(commit, kept)));
  // git before 2.40 takes no merge base, so the three trees get a small history that has the right one.
  const base = await hub.commit(from, null, 'Before', PILOT_IDENTITY);
  const sides = await Promise.all([`${onto}^{tree}`, to].map((tree) => hub.commit(tree, base, 'Side', PILOT_IDENTITY)));
  const output = await hub.git
    .text(['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ...sides])
    .catch((error) => {
      if (error instanceof ExecaError && error.exitCode === 1) return Buffer.from(error.stdout ?? '').toString();
      if (!/usage:|unknown rev --write-tree/.test(complaintOf(error))) throw error;
      throw new PilotError('Replaying a task needs git 2.38 or later.', 'Update git, and run again.');
    });
  const [tree = '', ...conflicts] = output.split('\0').filter(Boolean);
  return { tree, conflicts };
}

/** The commit's author, date and message on another tree and parent. */
export async function recommit(
  hub: Hub,
  commit: string,
  tree: string,
  parent: string,
  committer: Identity,
): Promise<string> {
  const written = await hub.git.text(['log', '-1', '--format=%an%x00%ae%x00%aI%x00%B', commit]);
  const [name = '', email = '', date, message = ''] = written.split('\0');
  return hub.commit(tree, parent, message.replace(/\n$/, ''), committer, { name, email, date });
}

export async function isAncestor(hub: Hub, ancestor: string, commit: string): Promise<boolean> {
  return (await hub.git.text(['rev-list', '-1', ancestor, `^${commit}`])) === '';
}

const COMMITS_TRIED = 20;
const PATHS_NAMED = 200;

/**
 * Whether the base has taken this change since `since`, by merge, squash or rebase. It has if at some commit applying
 * the change would add nothing. Later commits may have edited the same lines, so the tip alone does not tell.
 */
export async function hasTaken(hub: Hub, base: string, since: string, range: Range, keep: string): Promise<boolean> {
  if (await isAncestor(hub, range[1], base)) return true;
  const paths = (await hub.changedPaths(...range)).filter((path) => path !== keep);
  if (paths.length === 0) return false;
  const listing = await hub.git.text([
    'rev-list',
    '--first-parent',
    '--reverse',
    base,
    `^${since}`,
    '--',
    ...paths.slice(0, PATHS_NAMED),
  ]);
  const commits = listing.split('\n').filter(Boolean);
  for (const commit of new Set([...commits.slice(-1), ...commits.slice(0, COMMITS_TRIED)])) {
    const touched = new Set(await hub.changedPaths(since, commit));
    if (!paths.some((path) => touched.has(path))) continue;
    const { tree, conflicts } = await applyRange(hub, commit, range, keep);
    if (conflicts.length === 0 && tree === (await hub.resolve(`${commit}^{tree}`))) return true;
  }
  return false;
}

/** A request that the forge has merged. The hub has its head. */
export interface Landing {
  head: string;
  /** The branch that took it. */
  into: string;
  /** It was this task's alone, and not one for the whole plan. */
  isOwn: boolean;
}
