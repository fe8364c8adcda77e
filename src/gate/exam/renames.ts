import type { ChangedFile } from '../../git/diff.js';
import type { CheckContext } from '../checks/check.js';
import { wordsIn } from '../languages/cases.js';
import { textOf } from '../languages/source.js';

/** Rewrites an old test to use the names and places that the code has now. No value in it changes. */
export type FollowRenames = (text: string) => string;

const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const IMPORT = /\b(?:import|require|from|use|using|package)\b|^\s*"[\w./-]+"$/;

/** A rename is a name that has left the code, in whose place the task's tests have one that is new to the code. */
export function renamesIn({ change, sources, kinds }: CheckContext): FollowRenames {
  const code = sources.filter(({ file }) => !kinds.isTest(file.path));
  const [old, now] = (['before', 'after'] as const).map(
    (side) =>
      new Set(code.flatMap(({ [side]: source }) => wordsIn(`${source?.path} ${textOf(source, 'code', 'code')}`))),
  ) as [Set<string>, Set<string>];
  const [isGone, isFresh] = [onlyIn(old, now), onlyIn(now, old)];
  const names = new Map(
    pairsOf(change.files, blanking(isGone), blanking(isFresh)).flatMap(([before, after]) => {
      const heirs = after.match(NAME)?.filter(isFresh) ?? [];
      return (before.match(NAME)?.filter(isGone) ?? []).map((name, index) => [name, heirs[index] ?? name] as const);
    }),
  );

  const moved = code.filter(({ file }) => file.path !== file.oldPath);
  const places = new Set(moved.flatMap(({ file }) => wordsIn(`${file.path} ${file.oldPath}`)));
  const withoutPlace = (line: string): string =>
    IMPORT.test(line) ? line.replace(NAME, (word) => (places.has(word) ? '' : word)).replace(/[./:]/g, '') : line;
  const imports = new Map(moved.length > 0 ? pairsOf(change.files, withoutPlace, withoutPlace) : []);
  return (text) =>
    text
      .split('\n')
      .map((line) => imports.get(line) ?? line.replace(NAME, (word) => names.get(word) ?? word))
      .join('\n');
}

function onlyIn(words: ReadonlySet<string>, others: ReadonlySet<string>): (word: string) => boolean {
  return (word) => words.has(word) && !others.has(word);
}

function blanking(isBlanked: (word: string) => boolean): (line: string) => string {
  return (line) => line.replace(NAME, (word) => (isBlanked(word) ? '\0' : word));
}

/** Each removed line, with the added line of its file that has the same key. */
function pairsOf(
  files: readonly ChangedFile[],
  oldKey: (line: string) => string,
  newKey: (line: string) => string,
): [string, string][] {
  return files.flatMap(({ removed, added }) => {
    const byKey = new Map(added.map(({ text }) => [newKey(text), text]));
    return removed.flatMap(({ text }): [string, string][] => {
      const heir = byKey.get(oldKey(text));
      return heir === undefined ? [] : [[text, heir]];
    });
  });
}
