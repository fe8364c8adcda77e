import { groupBy } from '../../support/group.js';
import { isAtLeast, isSameWord, likenessOf } from './likeness.js';

// What two plans have in common. Plans have thousands of titles, so only those that share a word are compared.

type Title = readonly string[];

/** How many of `before` are in `after`, in the same or slightly other words. */
export function countAgreeing(before: readonly Title[], after: readonly Title[]): number {
  const texts = new Set(after.map((words) => words.join(' ')));
  // Titles that agree have the same numbers.
  const numbersIn = (words: Title): string => [...new Set(words.filter(hasDigit))].sort().join(' ');
  const indexes = new Map([...groupBy(after, numbersIn)].map(([numbers, titles]) => [numbers, indexOf(titles)]));
  return before.filter((old) => {
    if (texts.has(old.join(' '))) return true;
    const titlesWith = indexes.get(numbersIn(old));
    // At most a third of its words are lost, so one of any more than that is kept.
    const rarest = titlesWith ? old.map(titlesWith).sort((a, b) => a.length - b.length) : [];
    return rarest
      .slice(0, Math.floor(old.length / 3) + 1)
      .some((titles) => titles.some((now) => isAtLeast(likenessOf(old, now), 'agrees')));
  }).length;
}

/** Whether two titles in other words have much in common. */
export function hasAlike(before: readonly Title[], after: readonly Title[]): boolean {
  const titlesWith = indexOf(after);
  return before.some((old) =>
    old.some((word) => titlesWith(word).some((now) => isAtLeast(likenessOf(old, now), 'alike'))),
  );
}

/** Finds the titles that have a word, or a slip of it. */
function indexOf(titles: readonly Title[]): (word: string) => Title[] {
  const uses = groupBy(
    titles.flatMap((title) => title.map((word) => ({ word, title }))),
    ({ word }) => word,
  );
  const vocabulary = [...uses.keys()].filter((word) => !hasDigit(word));
  const found = new Map<string, Title[]>();
  const search = (word: string): Title[] =>
    (hasDigit(word) ? [word] : vocabulary.filter((other) => isSameWord(word, other))).flatMap(
      (each) => uses.get(each)?.map(({ title }) => title) ?? [],
    );
  return (word): Title[] => {
    const matches = found.get(word) ?? search(word);
    found.set(word, matches);
    return matches;
  };
}

function hasDigit(word: string): boolean {
  return /\d/.test(word);
}
