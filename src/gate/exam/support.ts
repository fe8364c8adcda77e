import { posix } from 'node:path';
import type { CheckContext } from '../checks/check.js';
import { mayHoldParts } from '../definitions/parts.js';
import { isSource } from '../file-kinds.js';
import { textOf } from '../languages/source.js';

/** Where a runner's settings or a script name a file that is loaded before the tests. */
const PRELOADS =
  /(?:setupFiles\w*|globalSetup|testEnvironment|preload|--(?:require|import|loader)|\brequire['"]?:|\s-[rp] )[^\]\n]*(?:\[[^\]]*)?/g;
const DATA = /\.(jsonl?|ya?ml|csv|tsv|txt|out|expected|html?|xml)$/;
const MANIFEST = /(^|\/)(package(-lock)?\.json|pnpm-[\w-]+\.yaml|pom\.xml|requirements[\w-]*\.txt|composer\.json)$/;

/** The changed files that serve only the tests, though their paths do not say so. */
export async function supportIn(context: CheckContext): Promise<Set<string>> {
  const { change, kinds, sources } = context;
  const paths = change.files.map(({ oldPath }) => oldPath).filter((path) => !kinds.isTest(path));
  const helpers = sources.flatMap(({ before }) =>
    before?.language.testImport?.test(textOf(before, 'code', 'bare')) ? before.path : [],
  );
  const data = paths.filter((path) => DATA.test(path) && !MANIFEST.test(path));
  return new Set([
    ...helpers,
    ...(await preloaded(paths.filter(isSource), context)),
    ...(await readOnlyByTests(data, context)),
  ]);
}

async function preloaded(paths: readonly string[], { change, commands }: CheckContext): Promise<string[]> {
  if (paths.length === 0) return [];
  const holders = await Promise.all(
    (['before', 'after'] as const).map(async (side) =>
      change.read((await change.list(side)).filter(({ path }) => mayHoldParts(path))),
    ),
  );
  const preloads = [...holders.flatMap((each) => [...each.values()]), ...(commands ?? []).map(({ run }) => run)]
    .flatMap((text) => text.match(PRELOADS) ?? [])
    .map((line) => line.replace(/(^|\s)(--?\w+[ =]\S+).*/, ' $2'))
    .join('\n');
  return paths.filter((path) =>
    new RegExp(`[\\s/'"=]${posix.parse(path).name.replace(/\W/g, '\\$&')}(?:\\.\\w+)?(?:[\\s'",]|$)`).test(preloads),
  );
}

/** Expected results, which some test names and no other source does. */
async function readOnlyByTests(paths: readonly string[], { change, kinds }: CheckContext): Promise<string[]> {
  const names = [...new Set(paths.map((path) => posix.basename(path)))];
  const readers = names.length === 0 ? [] : await change.mentioning(names);
  return paths.filter((path) => {
    const own = readers.filter((each) => each.word === posix.basename(path) && isSource(each.path));
    return own.length > 0 && own.every((each) => kinds.isTest(each.path));
  });
}
