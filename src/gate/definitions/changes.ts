import { posix } from 'node:path';
import type { Change, ChangedFile } from '../../git/diff.js';
import type { Overlay } from '../../git/hub.js';
import { type FileKinds, isSource } from '../file-kinds.js';
import { GLOBAL_PARTS } from './makefile.js';
import { mayHoldParts, partsOf, withOldParts, withoutComments } from './parts.js';
import type { Reach } from './reach.js';
import { differsInPresentation, isNoWeaker, keepsThresholds, onlyTightens } from './strictness.js';
import { TOOLS } from './tools.js';

/** Hooks and switches of a test runner that can turn a failure into a pass, in the ledger too. */
const HOOKS =
  /def pytest_(?:runtest|pyfunc|sessionfinish|report)|testResultsProcessor|\brunner\b|dangerouslyIgnore|FailureIgnore|ignoreFailures/;

interface PartChange {
  name: string;
  before: string | undefined;
  after: string | undefined;
}

export interface DefinitionChange {
  file: ChangedFile;
  parts: PartChange[];
  /** False for settings of a tool that the gate does not call, and for a definition where there was none. */
  altersGate: boolean;
}

/** What to lay over the new tree to undo these. */
export function baseDefinitionsOf(definitions: readonly DefinitionChange[]): Overlay[] {
  return definitions.flatMap(({ file: { path, oldPath, before, after } }) => [
    ...(path === oldPath && before !== null ? [] : [{ path, content: null }]),
    ...(before === null
      ? []
      : [{ path: oldPath, content: after === null ? before.text : withOldParts(oldPath, before.text, after.text) }]),
  ]);
}

/** Whether it can matter only by what tests run and how they end, which running shows better than reading. */
export function isSettledByRunning({ parts }: DefinitionChange): boolean {
  const runners = TOOLS.filter(({ runs_tests }) => runs_tests).map(({ name }) => `settings ${name}`);
  return parts.every(
    ({ name, before = '', after = '' }) =>
      runners.includes(name) && keepsThresholds(before, after) && !HOOKS.test(after.replace(before, '')),
  );
}

export async function definitionChanges(change: Change, reach: Reach, kinds: FileKinds): Promise<DefinitionChange[]> {
  const changed = change.files
    .map((file) => ({
      file,
      parts: changedParts(file, reach, kinds.isTest(file.path) && isSource(file.path) && !file.path.endsWith('.sh')),
    }))
    .filter(({ parts }) => parts.length > 0);
  if (changed.length === 0) return [];

  const [before, after] = await Promise.all([change.list('before'), change.list('after')]);
  const holders = [...(await change.read(before.filter(({ path }) => mayHoldParts(path))))];
  const existing = holders.flatMap(([path, text]) =>
    [...partsOf(path, text).keys()].map((name) => ({ name, dir: posix.dirname(path) })),
  );
  return changed.map(({ file, parts }) => {
    const dir = posix.dirname(file.path);
    // A whole package that arrives or leaves takes its settings with it.
    const isSettled = [before, after].every((tree) => tree.some(({ path }) => isWithin(path, dir)));
    const overrides = (name: string): boolean =>
      isOverrideByNature(name, file.path) ||
      existing.some(
        (other) =>
          other.name === name && (name.startsWith('script') ? other.dir === dir : isWithin(file.path, other.dir)),
      );
    const altersGate =
      isSettled &&
      parts.some((part) => isReached(part.name, reach) && (part.before !== undefined || overrides(part.name)));
    return { file, parts, altersGate };
  });
}

function changedParts({ path, oldPath, before, after }: ChangedFile, reach: Reach, isTestCode: boolean): PartChange[] {
  const read = (at: string, text: string | undefined): Map<string, string> => {
    if (text === undefined) return new Map();
    if (reach.scripts.has(at) && !isTestCode) return new Map([['script file', withoutComments(text)]]);
    return mayHoldParts(at) ? partsOf(at, text) : new Map();
  };
  const [old, now] = [read(oldPath, before?.text), read(path, after?.text)];
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((name) => old.get(name) !== now.get(name) && (name.startsWith('settings') || isReached(name, reach)))
    .map((name) => ({ name, before: old.get(name), after: now.get(name) }))
    .filter((part) => !isHarmless(part));
}

function isHarmless({ name, before, after }: PartChange): boolean {
  if (name === 'settings cargo' && onlyTightens(before ?? '', after ?? '')) return true;
  if (!before || !after) return false;
  return name.startsWith('settings') ? isNoWeaker(before, after) : differsInPresentation(before, after);
}

function isReached(name: string, { parts }: Reach): boolean {
  return name === 'script file' || parts.has(name);
}

/** These act on a gate that exists already, even where nothing of their name did. */
function isOverrideByNature(name: string, path: string): boolean {
  return (
    /^script (pre|post)/.test(name) ||
    GLOBAL_PARTS.includes(name) ||
    /(^|\/)(conftest\.py|\w+_helper\.rb|\.npmrc|Cargo\.toml|pom\.xml|\w+\.gradle(\.kts)?|maven\.config)$/.test(path)
  );
}

function isWithin(path: string, dir: string): boolean {
  return dir === '.' || path.startsWith(`${dir}/`);
}
