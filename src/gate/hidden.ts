import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, extname, join, relative, resolve, sep } from 'node:path';
import type { CommandRun } from '../core/format/records.js';
import { hasFailed } from '../core/state/command-results.js';
import type { Overlay } from '../git/hub.js';
import { orElse } from '../support/debug.js';
import { PilotError } from '../support/errors.js';
import { labelOf } from './commands.js';
import { runOnMixed } from './exam/mixed.js';
import { escapeRegExp, ownNameOf } from './exam/names.js';
import type { ExamDeps } from './exam/scope.js';
import { passedIn, without } from './ledger/ledger.js';
import type { RecordedRun } from './run-gate-commands.js';

// Acceptance tests that no agent sees. They run in a sandbox of their own, and only the names of those that fail come out.

export interface HiddenFile extends Overlay {
  content: Buffer;
}

const MAX_BYTES = 40 * 2 ** 20;
const NAMES_SHOWN = 50;

/** A folder's files are laid over the tree as they lie in it, and a single file goes to its top, unless `to` says where. */
export async function readHidden(
  entries: readonly { from: string; to: string | null }[],
  root: string,
  home = '~',
): Promise<HiddenFile[]> {
  const files: HiddenFile[] = [];
  for (const { from, to } of entries) {
    const path = await realpath(
      resolve(
        root,
        from.replace(/^~(?=\/|$)/, () => home),
      ),
    ).catch(() => {
      throw new PilotError(
        `gate.hidden names ${from}, and there is nothing there.`,
        'Name a file or a folder, without wildcards, from the top of the repository.',
      );
    });
    const inside = relative(await realpath(root), path);
    if (inside !== '..' && !inside.startsWith(`..${sep}`))
      throw new PilotError(
        `gate.hidden names ${from}, which is in the repository, where a commit would show it to agents.`,
        'Move it outside.',
      );
    const count = files.length;
    const isFolder = (await stat(path)).isDirectory();
    for (const name of isFolder ? (await readdir(path, { recursive: true })).sort() : ['']) {
      const info = await stat(join(path, name));
      if (!info.isFile() || /(^|\/)(\.git|node_modules|__pycache__)\//.test(name)) continue;
      if (files.reduce((sum, { content }) => sum + content.length, info.size) > MAX_BYTES)
        throw new PilotError('The files of gate.hidden come to over 40 MB.', 'Name only the folder of the tests.');
      files.push({
        path: isFolder ? join(to ?? '', name) : await pathInTree(path, to, root),
        content: await readFile(join(path, name)),
      });
    }
    if (files.length === count)
      throw new PilotError(`gate.hidden names ${from}, which holds no file.`, 'Correct the path, or remove it.');
  }
  return files;
}

/** As with `cp`, a file goes into a folder that is there. In that folder's place it would take the project's own tests out. */
async function pathInTree(file: string, to: string | null, root: string): Promise<string> {
  const isFolder =
    to === null || (await stat(join(root, to)).then((info) => info.isDirectory(), orElse(extname(to) === '')));
  return isFolder ? join(to ?? '', basename(file)) : to;
}

/**
 * Runs the commands with the hidden files in place. The plan's last task must pass them all. An earlier one must only keep
 * passing what passed at its start, since the rest may be for tasks to come.
 */
export async function runHidden(files: readonly HiddenFile[], isLast: boolean, deps: ExamDeps): Promise<CommandRun[]> {
  const { commands, unhooked, excused } = deps;
  if (files.length === 0 || commands.length === 0) return [];
  const runOn = (commit: string, only = commands): Promise<RecordedRun[]> =>
    runOnMixed(
      commit,
      files,
      { commands: only, retries: commit === deps.after ? 1 : 0, ledger: 'keep', unhooked, excused },
      // Hidden tests may take far longer than the project's own.
      { ...deps, durations: new Map() },
    );
  const runs = await runOn(deps.after);
  const failing = commands.filter((command) => runs.some((run) => run.command === labelOf(command) && hasFailed(run)));
  const atStart = isLast || failing.length === 0 ? [] : await runOn(deps.before, failing);
  const text = files.map(({ content }) => content.toString()).join('\n');
  const isIdle = !runs.some(hasFailed) && (await ranNone(runs, text, deps));
  return runs.map((run) => {
    const start = atStart.find(({ command }) => command === run.command);
    const ledger = run.ledgers.at(-1) ?? [];
    const broken = start && without(passedIn(start.ledgers.at(-1) ?? []), passedIn(ledger));
    const isDeferred = start !== undefined && hasFailed(start) && broken?.length === 0;
    const failed = isDeferred || broken === undefined ? ledger.filter(({ passed }) => !passed) : broken;
    // The task's code runs beside the hidden files, and could put their text into the name of a test of its own.
    const named = failed
      .map(ownNameOf)
      .map((name) => (text.includes(name) ? name : name.replace(/[[(/].*/, '')))
      .filter((name) => isNameIn(name, text));
    const unloaded = files
      .filter(({ path }) => `${run.failures}${run.output}`.includes(basename(path)))
      .filter(({ content }) => !ledger.some((test) => isNameIn(ownNameOf(test), content.toString())))
      .map(({ path }) => `${path}, as a whole: it may need a name that the code lacks`);
    const names = [...new Set([...named, ...unloaded])].slice(0, NAMES_SHOWN);
    const output = !hasFailed(run)
      ? ''
      : names.length > 0
        ? `These hidden tests fail:\n${names.join('\n')}`
        : 'With the hidden tests in place, it fails.';
    return {
      ...run,
      ledgers: undefined,
      failures: undefined,
      output,
      isHidden: true,
      ...(isIdle && { isIdle }),
      excused: run.excused || isDeferred,
    };
  });
}

/** Whether the ledgers show only the tests that run without the hidden files. */
async function ranNone(
  runs: readonly RecordedRun[],
  text: string,
  { hub, ledgers, after }: ExamDeps,
): Promise<boolean> {
  const tree = await hub.treeOf(after);
  const own = (await Promise.all(runs.map(({ command }) => ledgers.read(tree, command)))).flatMap((each) => each ?? []);
  const ran = runs.flatMap((run) => run.ledgers.at(-1) ?? []);
  return own.length > 0 && without(ran, own).length === 0 && !ran.some((test) => isNameIn(ownNameOf(test), text));
}

/** As the first argument of a call, or after a keyword that defines a function. */
function isNameIn(name: string, text: string): boolean {
  const word = escapeRegExp(name);
  return (
    name !== '' &&
    new RegExp(
      String.raw`\b(?:it|test|Run)(?:\.\w+)?\(\s*(['"\x60])${word}\1|\b(?:def|func|fn|fun|void|function) ${word}\(`,
    ).test(text)
  );
}
