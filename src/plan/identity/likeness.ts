import { distance } from 'fastest-levenshtein';
import type { PlanTask } from '../../core/format/tasks.js';

/**
 * How two texts stand to each other. `agrees` is the same thing in slightly other words. `alike` has much in common, and may
 * be either a rewording or something else, as "Test the parser" and "Test the lexer" are.
 */
export type Likeness = 'same' | 'agrees' | 'alike' | 'other';

const RANKS: Likeness[] = ['other', 'alike', 'agrees', 'same'];
const ITEM_KEY = /^\S* (.*) #\d+$/s;
/** References to other tasks, and marks for running side by side, change with the plan's order. */
const ABOUT_ORDER = /\((?:depends on|after)\b[^)]*\)|\[P\]/gi;
const ARTICLE = /(?<=\s)(?:a|an|the)(?=\s)/g;
/** Japanese and Chinese have no spaces, so each sign counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}+#])+/gu;

/** Each task is compared with many. */
const titles = new WeakMap<PlanTask, string[][]>();
const contents = new WeakMap<PlanTask, string>();

export function isAtLeast(likeness: Likeness, least: Likeness): boolean {
  return RANKS.indexOf(likeness) >= RANKS.indexOf(least);
}

/** The words of each item's title, without ids. */
export function titlesOf(task: PlanTask): string[][] {
  const { items, title, platform } = task;
  const words = titles.get(task) ?? items.map((key) => wordsOf(`${platform} ${ITEM_KEY.exec(key)?.[1] ?? title}`));
  titles.set(task, words);
  return words;
}

/** What a task of one item says below its title. The criteria of several change as their boxes are ticked. */
function detailsOf({ items, criteria, text }: PlanTask): string[] {
  const own = criteria.slice(1).filter((criterion) => text.includes(criterion.slice(0, 20)));
  return items.length > 1 ? [] : wordsOf(own.join('\n'));
}

/** Equal for two tasks that differ only in ids, boxes, place and layout. */
export function contentOf(task: PlanTask): string {
  const content = contents.get(task) ?? JSON.stringify([titlesOf(task), detailsOf(task)]);
  contents.set(task, content);
  return content;
}

export function likenessOf(before: readonly string[], after: readonly string[]): Likeness {
  if (before.join(' ') === after.join(' ')) return 'same';
  const missingIn = (words: readonly string[], others: readonly string[]): string[] =>
    words.filter((word) => !others.some((other) => isSameWord(word, other)));
  const [lost, gained] = [missingIn(before, after), missingIn(after, before)];
  const changed = [...lost, ...gained];
  const shared = before.length - lost.length;
  const isSmallChange = (lost.length === 0 || gained.length === 0) && changed.length * 2 <= shared;
  if (isSmallChange && !changed.some((word) => /\d|^(?:not?|never|un\w+)$/.test(word)) && isInOrder(before, after))
    return 'agrees';
  return shared > 0 && shared * 2 >= Math.min(before.length, after.length) ? 'alike' : 'other';
}

/** Whether the work done for one task stands for all of another: each item has one of its own there, and the details fit. */
export function covers(work: PlanTask, task: PlanTask): boolean {
  const [details, asked] = [detailsOf(work), detailsOf(task)];
  const unused = new Set(titlesOf(work));
  const hasOwn = (after: readonly string[]): boolean => {
    const before = [...unused].find((each) => isAtLeast(likenessOf(each, after), 'agrees'));
    return before !== undefined && unused.delete(before);
  };
  return (
    titlesOf(task).every(hasOwn) &&
    (details.length === 0 || asked.length === 0 || likenessOf(details, asked) !== 'other')
  );
}

function wordsOf(text: string): string[] {
  return text.normalize('NFKC').replace(ABOUT_ORDER, '').replace(ARTICLE, '').toLowerCase().match(WORD) ?? [];
}

/** Equal but for a plural, or a slip of the fingers in a long word. */
export function isSameWord(one: string, other: string): boolean {
  if (one === other) return true;
  const shorter = Math.min(one.length, other.length);
  if (shorter < 3 || Math.abs(one.length - other.length) > 1 || /\d/.test(one + other)) return false;
  const letters = (word: string): string => [...word].sort().join('');
  const edits = shorter > 5 ? distance(one, other) : Number.POSITIVE_INFINITY;
  const isSlip = edits <= 1 || (edits === 2 && letters(one) === letters(other));
  return isSlip || `${one}s` === other || `${other}s` === one;
}

/** "Move tags to notes" is not "Move notes to tags". */
function isInOrder(before: readonly string[], after: readonly string[]): boolean {
  const kept = (words: readonly string[], others: readonly string[]): string =>
    words.filter((word) => others.includes(word)).join();
  return kept([...new Set(before)], after) === kept([...new Set(after)], before);
}
