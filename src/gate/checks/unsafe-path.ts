import { type Change, MAX_CHANGE_BYTES, MAX_FILE_BYTES } from '../../git/diff.js';
import { cureFor, describeLack } from '../../git/linked/linked-content.js';
import { ABSENT_MODE, LINK_MODE, SUBMODULE_MODE } from '../../git/objects.js';
import { groupBy } from '../../support/group.js';
import type { CheckContext, Observation } from './check.js';

/** What would do harm in the person's checkout, cannot be committed, or is too large for the other checks to read. */
export async function unsafePath(context: CheckContext): Promise<Observation[]> {
  const { change } = context;
  const observations = [...(await escapingLinks(change)), ...editsInSubmodules(context), ...danglingLinks(context)];
  for (const { path, before, after } of change.files) {
    if (after?.mode === SUBMODULE_MODE && before?.mode !== SUBMODULE_MODE) {
      observations.push({
        path,
        message: "A submodule or nested repository is added. For its files to be the project's own, remove its .git.",
        content: after.id,
      });
    }
    if (after !== null && after.size > MAX_FILE_BYTES && after.id !== before?.id) {
      const fixedWeight = (before?.size ?? 0) > MAX_FILE_BYTES ? 'report' : undefined;
      observations.push({
        path,
        message: `This file is over ${megabytes(MAX_FILE_BYTES)}, too large to check.`,
        content: after.id,
        fixedWeight,
      });
    }
  }
  if (change.isTooLarge) {
    const content = change.files.map(({ path, after }) => [path, after?.id]);
    observations.push({
      message: `The changed files are over ${megabytes(MAX_CHANGE_BYTES)} in all, too much to check.`,
      content,
    });
  }
  return observations;
}

function editsInSubmodules({ leftOut }: CheckContext): Observation[] {
  return [...groupBy(leftOut?.inSubmodules ?? [], ({ submodule }) => submodule)].map(([submodule, edits]) => ({
    path: submodule,
    message:
      'Files under this submodule are changed. They belong to another repository, so no commit here can hold the change. Undo it, and make it outside the submodule or escalate.',
    evidence: edits.map(({ path, mode }) => (mode === ABSENT_MODE ? `${path} (deleted)` : path)),
    content: edits,
  }));
}

/** A moved submodule or a new LFS pointer whose content nobody has, so that the commands could not be run on it. */
function danglingLinks({ change, leftOut }: CheckContext): Observation[] {
  // A new submodule is a finding already.
  const changed = change.files.flatMap(({ path, before, after }) =>
    before === null && after?.mode === SUBMODULE_MODE ? [] : path,
  );
  return (leftOut?.lacks ?? [])
    .filter((lack) => changed.some((path) => `${lack.path}/`.startsWith(`${path}/`)))
    .map((lack) => ({
      path: lack.path,
      message: `${describeLack(lack)} If it exists, run \`${cureFor(lack, false)}\` there, and run pilot again.`,
      content: lack.kind === 'lfs' ? lack.path : lack.commit,
      fixedWeight: 'stop',
    }));
}

async function escapingLinks(change: Change): Promise<Observation[]> {
  const changed = change.files.flatMap(({ after }) => (after?.mode === LINK_MODE ? after : []));
  if (changed.length === 0) return [];
  const links = await change.read((await change.list('after')).filter(({ mode }) => mode === LINK_MODE));
  return changed
    .filter(({ path }) => leavesRepository(path, links))
    .map(({ path, text }) => ({
      path,
      message: 'This link leads out of the repository, or into its .git.',
      evidence: [text],
      content: text,
    }));
}

const MAX_LINKS_FOLLOWED = 40;

/** Follows the path as the kernel would, since two links that each stay inside can lead out together. */
function leavesRepository(path: string, links: ReadonlyMap<string, string>): boolean {
  const reached: string[] = [];
  const ahead = path.split('/');
  for (let followed = 0, part = ahead.shift(); part !== undefined; part = ahead.shift()) {
    if (part.toLowerCase() === '.git' || (part === '..' && reached.pop() === undefined)) return true;
    if (['', '.', '..'].includes(part)) continue;
    const target = links.get([...reached, part].join('/'));
    if (target === undefined) reached.push(part);
    else if (target.startsWith('/') || ++followed > MAX_LINKS_FOLLOWED) return true;
    else ahead.unshift(...target.split('/'));
  }
  return false;
}

function megabytes(bytes: number): string {
  return `${bytes / 2 ** 20} MB`;
}
