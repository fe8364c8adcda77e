import { DEFAULT_GROUPING, type DialectName } from '../core/format/tasks.js';
import { ANY_BOX, isTick } from './box.js';
import { readAs } from './dialects/detect.js';
import { jsonDialectNamed } from './json/detect.js';
import { editJson } from './json/document.js';
import { readMarkdown, withPlainLineEnds } from './markdown.js';
import type { Reading } from './plan.js';
import { Notes } from './problems/notes.js';

type Boxes = Pick<Reading, 'boxes' | 'parents'>;

interface TickOptions {
  dialect?: DialectName;
  /** What an agent left for a person, in its own words. The boxes that these name stay open. */
  except?: readonly string[];
}

/** A run ticks one plan over and over, and marks do not move boxes. */
let cached: { key: string; boxes: Boxes } | undefined;

/** Changes the marks in these items' boxes and no other character. Keys that are not in the plan are ignored. */
export function setTicks(text: string, keys: readonly string[], ticked: boolean, options: TickOptions = {}): string {
  const { dialect = 'korylus', except = [] } = options;
  const isIncluded = (words: string): boolean => !isNamed(words, except);
  const wanted = new Set(keys);
  const json = jsonDialectNamed(dialect);
  const isMeant = (key: string, words: string): boolean => wanted.has(key) && isIncluded(words);
  if (json) return editJson(text, (document) => json.withTicks(document, isMeant, ticked));
  const { boxes, parents } = boxesOf(text, dialect);
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const isTicked = (line: number): boolean => isTick(ANY_BOX.exec(lines[line - 1] ?? '')?.[1] ?? '');
  const set = (line: number): void => {
    if (isTicked(line) !== ticked) lines[line - 1] = marked(lines[line - 1] ?? '', ticked ? 'x' : ' ');
  };
  for (const box of [...wanted].flatMap((key) => boxes.get(key) ?? []))
    if (!box.isNotForAgent && isIncluded(box.text)) set(box.line);
  const isDone = (key: string): boolean =>
    boxes.get(key)?.every(({ line, isCancelled }) => isCancelled || isTicked(line)) === true &&
    (wanted.has(key) || boxes.get(key)?.length !== 0);
  for (const parent of parents.filter((each) => each.keys.some((key) => wanted.has(key)))) {
    if (!ticked || parent.keys.every(isDone)) set(parent.line);
  }
  return lines.join('');
}

/** Equal for two versions of a plan that differ only in items' boxes, a BOM or line ends. */
export function withoutTicks(text: string, dialect: DialectName = 'korylus'): string {
  const plain = withPlainLineEnds(text);
  const json = jsonDialectNamed(dialect);
  if (json) return editJson(plain, json.withoutTicks).trimEnd();
  const { boxes, parents } = boxesOf(plain, dialect);
  const numbers = new Set([...[...boxes.values()].flat(), ...parents].map(({ line }) => line));
  return plain
    .split('\n')
    .map((line, index) => (numbers.has(index + 1) ? marked(line, ' ') : line))
    .join('\n')
    .trimEnd();
}

export function cacheBoxes(text: string, dialect: DialectName, boxes: Boxes): void {
  cached = { key: cacheKeyOf(text, dialect), boxes };
}

function boxesOf(text: string, dialect: DialectName): Boxes {
  const key = cacheKeyOf(text, dialect);
  if (cached?.key !== key)
    cached = { key, boxes: readAs(dialect, readMarkdown(text), DEFAULT_GROUPING, new Notes('')) };
  return cached.boxes;
}

function cacheKeyOf(text: string, dialect: DialectName): string {
  return dialect + withPlainLineEnds(text).replace(/^([ \t]*(?:[-*+]|\d+[.)]) +)\[[xX]\]/gm, '$1[ ]');
}

function marked(line: string, mark: string): string {
  return line.replace(ANY_BOX, (box) => `${box[0]}${mark}${box[2]}`);
}

/** By the box's id at the start of the words, or by its text within them or theirs within it. */
function isNamed(text: string, names: readonly string[]): boolean {
  const wordsOf = (each: string): string[] => each.toLowerCase().match(/[\p{L}\p{N}]+(?:[.-]\d+)*/gu) ?? [];
  const [first = '', ...rest] = wordsOf(text);
  const hasId = /\d/.test(first);
  const title = ` ${(hasId ? rest : [first, ...rest]).join(' ')} `;
  return names.map(wordsOf).some((words) => {
    const name = ` ${words.join(' ')} `;
    return (
      (hasId && words[0] === first) ||
      (title.length > 8 && name.includes(title)) ||
      (name.length > 12 && title.includes(name))
    );
  });
}
