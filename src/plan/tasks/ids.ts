import type { Notes } from '../problems/notes.js';

const SAFE_IN_A_REF = /^[0-9a-z]+(?:[-._][0-9a-z]+)*$/i;
const MAX_LENGTH = 64;
/** Where the search for a free suffix goes on, so that thousands of equal ids do not each start from 1. */
const lastCounts = new WeakMap<Set<string>, Map<string, number>>();

/** An id becomes the end of a branch name, and macOS and Windows keep branches in files that ignore case. */
export function checkIds(tasks: readonly { id: string; line: number }[], notes: Notes): void {
  const firstLines = new Map<string, number>();
  for (const { id, line } of tasks) {
    const key = id.toLowerCase();
    const earlier = firstLines.get(key);
    if (earlier === undefined) firstLines.set(key, line);
    else notes.error(line, `The id ${id} is already used on line ${earlier}.`, 'Give each task an id of its own.');
    if (key === 'base') notes.error(line, 'The id base names the branch that tasks start from.', 'Choose another.');
    if (!SAFE_IN_A_REF.test(id) || key.endsWith('.lock') || id.length > MAX_LENGTH) {
      const fix = 'Use a few letters and digits, joined by single hyphens or dots, such as 1-2.';
      notes.error(line, `The id ${id} cannot be part of a branch name.`, fix);
    }
  }
}

/** Turns full-width characters and typographic dashes into ASCII, for ids and numbers. */
export function toAscii(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text
    .normalize('NFKC')
    .replace(/[‐-―−]|(?<=[0-9a-z])ー/gi, '-')
    .replaceAll('〜', '~');
}

/** `wanted`, made safe for a branch name and different from those `taken`, to which it is added. */
export function unusedId(wanted: string, taken: Set<string>): string {
  const stem =
    toAscii(wanted)
      .slice(0, 50)
      .match(/[0-9a-z]+(?:[-._][0-9a-z]+)*/gi)
      ?.join('-')
      .replace(/\.lock$/, '') ?? 'task';
  const counts = lastCounts.get(taken) ?? new Map<string, number>();
  lastCounts.set(taken, counts);
  for (let count = counts.get(stem) ?? 1; ; count++) {
    const id = count === 1 ? stem : `${stem}_${count}`;
    if (taken.has(id.toLowerCase()) || ['base', 'archive'].includes(id.toLowerCase())) continue;
    taken.add(id.toLowerCase());
    counts.set(stem, count);
    return id;
  }
}
