import { DEFAULT_GROUPING, type DialectName } from '../core/format/tasks.js';
import { withPlainLineEnds } from '../support/text.js';
import { ANY_BOX, isTick } from './box.js';
import { readAs } from './dialects/detect.js';
import { EditedLines } from './edited-lines.js';
import { jsonDialectNamed } from './json/detect.js';
import { editJson } from './json/document.js';
import { readMarkdown } from './markdown.js';
import type { Reading } from './plan.js';
import { Notes } from './problems/notes.js';

type Boxes = Pick<Reading, 'boxes' | 'parents'>;

interface TickOptions {
  dialect?: DialectName;
  /** What an agent left for a person, in its own words. The boxes that these name stay open. */
  except?: readonly string[];
}

/** A run ticks one plan over and over, and marks do not move boxes. */
let cached: { text: string; dialect: DialectName; boxes: Boxes } | undefined;

/** Changes the marks in these items' boxes and no other character. Keys that are not in the plan are ignored. */
export function setTicks(text: string, keys: readonly string[], ticked: boolean, options: TickOptions = {}): string {
  const { dialect = 'korylus', except = [] } = options;
  const isIncluded = (words: string): boolean => !isNamed(words, except);
  const wanted = new Set(keys);
  const json = jsonDialectNamed(dialect);
  const isMeant = (key: string, words: string): boolean => wanted.has(key) && isIncluded(words);
  if (json) return editJson(text, (document) => json.withTicks(document, isMeant, ticked));
  const { boxes, parents } = boxesOf(text, dialect);
  const lines = new EditedLines(text);
  const isTicked = (line: number): boolean => isTick(ANY_BOX.exec(lines.get(line))?.[1] ?? '');
  const set = (line: number): void => {
    if (isTicked(line) !== ticked) lines.set(line, marked(lines.get(line), ticked ? 'x' : ' '));
  };
  for (const box of [...wanted].flatMap((key) => boxes.get(key) ?? []))
    if (!box.isNotForAgent && isIncluded(box.text)) set(box.line);
  const isDone = (key: string): boolean =>
    boxes.get(key)?.every(({ line, isCancelled }) => isCancelled || isTicked(line)) === true &&
    (wanted.has(key) || boxes.get(key)?.length !== 0);
  for (const parent of parents.filter((each) => each.keys.some((key) => wanted.has(key)))) {
    if (!ticked || parent.keys.every(isDone)) set(parent.line);
  }
  const edited = lines.toString();
  if (lines.everyEdit(differOnlyInTicks)) cacheBoxes(edited, dialect, { boxes, parents });
  return edited;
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
  cached = { text, dialect, boxes };
}

function boxesOf(text: string, dialect: DialectName): Boxes {
  const known = cached?.dialect === dialect && differOnlyInTicks(cached.text, text) ? cached.boxes : undefined;
  const boxes = known ?? readAs(dialect, readMarkdown(text), DEFAULT_GROUPING, new Notes(''));
  cacheBoxes(text, dialect, boxes);
  return boxes;
}

function differOnlyInTicks(one: string, other: string): boolean {
  const unticked = (text: string): string =>
    withPlainLineEnds(text).replace(/^([ \t]*(?:[-*+]|\d+[.)]) +)\[[xX]\]/gm, '$1[ ]');
  return one === other || unticked(one) === unticked(other);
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
