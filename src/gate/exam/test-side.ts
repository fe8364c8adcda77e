import { posix } from 'node:path';
import type { ChangedFile } from '../../git/diff.js';
import type { Hub, Overlay } from '../../git/hub.js';
import type { CheckContext } from '../checks/check.js';
import { mayHoldParts } from '../definitions/parts.js';
import { isSource } from '../file-kinds.js';
import type { Source } from '../languages/source.js';

/** Where a runner's settings or a script name a file that is loaded before the tests. */
const PRELOADS =
  /(?:setupFiles\w*|globalSetup|testEnvironment|preload|--(?:require|import|loader)|\brequire['"]?:|\s-[rp] )[^\]\n]*(?:\[[^\]]*)?/g;
const PROSE = /\.(md|rst|adoc)$/;

/** A change, parted into the tests with all that supports them, and the code. */
export interface Sides {
  /** Whether anything that the tests could notice has changed, and whether some of that is source. */
  changesCode: boolean;
  changesSource: boolean;
  /** What to lay over one tree to give it the other's tests. Empty when those are the same. */
  testsOf(side: 'before' | 'after'): Promise<Overlay[]>;
}

export async function sidesOf(
  context: CheckContext,
  hub: Hub,
  commits: Record<'before' | 'after', string>,
): Promise<Sides> {
  const { change, kinds, sources, definitions } = context;
  const preloads = change.files.some(({ path }) => isSource(path) && !kinds.isTest(path))
    ? await preloadsIn(context)
    : '';
  const isPreloaded = (path: string): boolean =>
    isSource(path) &&
    new RegExp(`[\\s/'"=]${posix.parse(path).name.replace(/\W/g, '\\$&')}(?:\\.\\w+)?(?:[\\s'",]|$)`).test(preloads);
  const isTestSide = (path: string): boolean => kinds.isTest(path) || isPreloaded(path);
  const paths = [...new Set(change.files.flatMap(({ path, oldPath }) => [path, oldPath]))].filter(isTestSide);
  const mixed = sources.filter(
    ({ file, before, after }) => !isTestSide(file.path) && textOf(before, true) !== textOf(after, true),
  );
  const isCode = (file: ChangedFile): boolean => {
    const { before = null, after = null } = mixed.find((each) => each.file === file) ?? {};
    if (before !== null && after !== null) return textOf(before, false).trim() !== textOf(after, false).trim();
    return (
      !isTestSide(file.path) &&
      !PROSE.test(file.path) &&
      !definitions.some((each) => each.file === file && !/json|toml|xml/.test(file.path))
    );
  };
  const code = change.files.filter(isCode);
  return {
    changesCode: code.length > 0,
    changesSource: code.some(({ path }) => isSource(path)),
    async testsOf(side): Promise<Overlay[]> {
      const files: Overlay[] = [];
      for (const path of paths) files.push({ path, content: await hub.read(commits[side], path) });
      const spliced = mixed.flatMap(({ before, after }) => {
        const [tests, host] = side === 'before' ? [before, after] : [after, before];
        return host === null ? [] : { path: host.path, content: `${textOf(host, false)}\n${textOf(tests, true)}\n` };
      });
      return [...files, ...spliced];
    },
  };
}

/** A source file's inline tests, or the rest of it. */
function textOf(source: Source | null, isTests: boolean): string {
  if (source === null) return '';
  const { text, inlineTests } = source;
  if (isTests) return inlineTests.map(({ start, end }) => text.slice(start, end)).join('\n');
  return [0, ...inlineTests.map(({ end }) => end)]
    .map((from, index) => text.slice(from, inlineTests[index]?.start))
    .join('');
}

async function preloadsIn({ change, commands }: CheckContext): Promise<string> {
  const holders = await Promise.all(
    (['before', 'after'] as const).map(async (side) =>
      change.read((await change.list(side)).filter(({ path }) => mayHoldParts(path))),
    ),
  );
  const texts = [...holders.flatMap((each) => [...each.values()]), ...(commands ?? []).map(({ run }) => run)];
  return texts
    .flatMap((text) => text.match(PRELOADS) ?? [])
    .map((line) => line.replace(/(^|\s)(--?\w+[ =]\S+).*/, ' $2'))
    .join('\n');
}
