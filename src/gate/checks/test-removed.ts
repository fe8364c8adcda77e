import { posix } from 'node:path';
import { globMatcher } from '../../config/patterns.js';
import type { Weight } from '../../core/format/findings.js';
import { groupBy } from '../../support/group.js';
import { counted } from '../../support/text.js';
import { hasTestName, isSource } from '../file-kinds.js';
import { isEmptied, matchCases, type PlacedCase, wordsIn } from '../languages/cases.js';
import type { Source, SourceChange } from '../languages/source.js';
import { casesOf, changedCases, livesOnIn } from '../languages/substance.js';
import type { CheckContext, Observation } from './check.js';

/** A test that no longer runs, or no longer checks anything. */
export function testRemoved(context: CheckContext): Observation[] {
  const { sources } = context;
  const placed = (source: Source | null, file: string): PlacedCase[] =>
    source?.cases.map((each) => ({ ...each, file })) ?? [];
  const { kept, lost } = matchCases(
    sources.flatMap(({ file, before }) => placed(before, file.path)),
    sources.flatMap((each) => (isHiddenByRename(each) ? [] : placed(each.after, each.file.path))),
  );
  const wentWithCode = deletedWithCode(context);
  const heirs = changedCases(
    sources.filter((each) => !isHiddenByRename(each)),
    'after',
  );
  const livesOn = livesOnIn(heirs, sources);
  const texts = new Map(casesOf(sources, 'before').map((each) => [`${each.file} ${each.start}`, each]));
  const isRewritten = ({ file, start }: PlacedCase): boolean => {
    const old = texts.get(`${file} ${start}`);
    return old !== undefined && livesOn(old);
  };
  const removed = lost.filter((each) => !wentWithCode(each) && !isRewritten(each));
  const emptied = kept.filter(([before, after]) => isEmptied(before.body, after.body)).map(([before]) => before);
  return [
    ...perFile(removed, 'removed'),
    ...perFile(emptied, 'emptied'),
    ...perFile(lost.filter(wentWithCode), 'removed along with code', 'report'),
    ...unparsedFiles(context),
  ];
}

function perFile(cases: readonly PlacedCase[], fate: string, fixedWeight?: Weight): Observation[] {
  return [...groupBy(cases, ({ file }) => file)].map(([path, own]) => ({
    path,
    message: `${counted(own.length, 'test')} ${own.length === 1 ? 'is' : 'are'} ${fate}.`,
    evidence: own.map(({ name }) => name),
    content: [fate, own.map(({ name, body }) => [name, body])],
    fixedWeight,
  }));
}

function isHiddenByRename({ file }: SourceChange): boolean {
  return hasTestName(file.oldPath) && !hasTestName(file.path) && !/(^|\/)__tests__\//.test(file.path);
}

const DEFINITION =
  /\b(?:function\*?|def|func|fn|class|module|struct|enum|type|export const|export let) +(?:self\.|\([^()\n]{1,80}\) *)?([A-Za-z_$][\w$]{2,})|^[ \t]{1,8}(?:async )?([A-Za-z_]\w{2,})\([^()\n]{0,200}\)[^\n{=]{0,80}\{$/gm;

/** The test uses a name whose definition is gone, or its file is named after a source file that is. */
function deletedWithCode({ sources, change, kinds }: CheckContext): (test: PlacedCase) => boolean {
  const code = sources.filter(({ file }) => !kinds.isTest(file.path));
  const remaining = new Set(code.flatMap(({ after }) => wordsIn(after?.code ?? '')));
  const defined = code.flatMap(({ before }) =>
    [...(before?.code.matchAll(DEFINITION) ?? [])].map((match) => match[1] ?? match[2] ?? ''),
  );
  const gone = new Set(defined.filter((name) => !remaining.has(name)));
  const deleted = change.files.filter(({ after }) => after === null).map(({ path }) => path);
  const stems = new Set(deleted.filter((path) => isSource(path) && !kinds.isTest(path)).map(stemOf));
  return ({ body, name, file }) =>
    wordsIn(`${file.endsWith('.rs') ? '' : name.replace(/^test_?/i, '')} ${body}`).some((word) => gone.has(word)) ||
    (deleted.includes(file) && stems.has(stemOf(file)));
}

/** Test files that have no cases pilot can find, such as those in another language, go by their path. */
function unparsedFiles({ change, sources, config, kinds }: CheckContext): Observation[] {
  const isStated = globMatcher(config.gate.testGlobs);
  const isTest = (path: string): boolean => hasTestName(path) || isStated(path);
  const parsed = new Set(sources.filter(({ before }) => before?.cases.length).map(({ file }) => file));
  const stems = new Set(
    change.files.filter(({ path, after }) => after === null && !kinds.isTest(path)).map(({ path }) => stemOf(path)),
  );
  return change.files
    .filter((file) => file.before !== null && isTest(file.oldPath) && !parsed.has(file) && !kinds.isGenerated(file))
    .filter(({ path, oldPath, after }) => (after === null || !isTest(path)) && !stems.has(stemOf(oldPath)))
    .map(({ oldPath, before }) => ({ path: oldPath, message: 'A test file is removed.', content: before?.id }));
}

function stemOf(path: string): string {
  return (posix.basename(path).split('.')[0] ?? '').replace(/^test_|_(test|spec)$|Tests?$/, '');
}
