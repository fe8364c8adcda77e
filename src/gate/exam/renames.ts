import { posix } from 'node:path';
import type { ChangedFile } from '../../git/diff.js';
import type { CheckContext } from '../checks/check.js';
import { wordsIn } from '../languages/cases.js';
import { type SourceChange, textOf } from '../languages/source.js';

/** Rewrites an old test to use the names and places that the code has now. No value in it changes. */
export type FollowRenames = (text: string) => string;

const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const IMPORT = /\b(?:import|require|from|use|using|package)\b|^\s*"[\w./-]+"$/;

/** The names of an import on one line, in braces or after Python's `from x import`. */
const IMPORTED = /(?<=\{ ?)\w[\w, ]*?(?= ?\})|(?<=^from \S+ import )[\w, ]+$/;

/** A rename is a name that has left the code, in whose place the task's tests have one that is new to the code. */
export function renamesIn({ change, sources, kinds }: CheckContext): FollowRenames {
  const code = sources.filter(({ file }) => !kinds.isTest(file.path));
  const [old, now] = (['before', 'after'] as const).map(
    (side) =>
      new Set(code.flatMap(({ [side]: source }) => wordsIn(`${source?.path} ${textOf(source, 'code', 'code')}`))),
  ) as [Set<string>, Set<string>];
  const [isGone, isFresh] = [onlyIn(old, now), onlyIn(now, old)];
  const pairs = pairsOf(change.files, blanking(isGone), blanking(isFresh));
  // An import alone shows no rename: the new name may be called in another way.
  const isUsedAlike = (name: string): boolean =>
    pairs.some(([line]) => !IMPORT.test(line) && wordsIn(line).includes(name)) ||
    !change.files.some(({ removed }) => removed.some(({ text }) => text.includes(`${name}(`)));
  const names = new Map(
    pairs.flatMap(([before, after]) => {
      const heirs = after.match(NAME)?.filter(isFresh) ?? [];
      return (before.match(NAME)?.filter(isGone) ?? []).map(
        (name, index) => [name, (isUsedAlike(name) && heirs[index]) || name] as const,
      );
    }),
  );

  const moved = code.filter(({ file }) => file.path !== file.oldPath);
  const places = new Set(moved.flatMap(({ file }) => wordsIn(`${file.path} ${file.oldPath}`)));
  const withoutPlace = (line: string): string =>
    IMPORT.test(line) ? line.replace(NAME, (word) => (places.has(word) ? '' : word)).replace(/[./:]/g, '') : line;
  const imports = new Map([
    ...splitImports(code, change.files),
    ...(moved.length > 0 ? pairsOf(change.files, withoutPlace, withoutPlace) : []),
  ]);
  return (text) =>
    text
      .split('\n')
      .map((line) => imports.get(line) ?? line.replace(NAME, (word) => names.get(word) ?? word))
      .join('\n');
}

/** Where functions have moved to another module, an old import of them becomes one from each place. */
function splitImports(code: readonly SourceChange[], files: readonly ChangedFile[]): [string, string][] {
  const onlyOn = (side: 'before' | 'after', other: 'before' | 'after'): string[] =>
    code.flatMap((each) =>
      (each[side]?.functions ?? [])
        .map(({ name }) => name)
        .filter((name) => !each[other]?.functions.some((kept) => kept.name === name)),
    );
  const arrived = new Set(onlyOn('after', 'before'));
  const moved = new Set(onlyOn('before', 'after').filter((name) => arrived.has(name)));
  const namesIn = (line: string): string[] => (IMPORT.test(line) ? wordsIn(IMPORTED.exec(line)?.[0] ?? '') : []);
  return files.flatMap((file) => {
    // A relative import holds only in its own folder.
    const near = files.filter(({ path }) => posix.dirname(path) === posix.dirname(file.oldPath));
    return file.removed.flatMap(({ text }): [string, string][] => {
      const heirs = namesIn(text).flatMap((name) => {
        const added = moved.has(name) ? near.flatMap((each) => each.added) : [];
        return added
          .flatMap((line) => (namesIn(line.text).includes(name) ? { name, line: line.text } : []))
          .slice(0, 1);
      });
      if (heirs.length === 0) return [];
      const rest = namesIn(text).filter((name) => !heirs.some((heir) => heir.name === name));
      const kept = rest.length === 0 ? [] : [text.replace(IMPORTED, rest.join(', '))];
      return [[text, [...kept, ...heirs.map(({ name, line }) => line.replace(IMPORTED, name))].join('\n')]];
    });
  });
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
