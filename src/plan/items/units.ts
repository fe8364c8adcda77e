import type { Field } from '../fields/labels.js';
import { type Markdown, textBetween } from '../markdown.js';
import type { Box, LeftOutReason } from '../plan.js';
import type { Notes } from '../problems/notes.js';
import { type Checkbox, isPending, withNested } from './checkboxes.js';
import { isForPerson, isStruck, personFields } from './status.js';

/** An item, with all that its dialect says about it. */
export interface Unit {
  id: string;
  title: string;
  line: number;
  /** For an item that is no box: its first line's words with any tags, and its last line. */
  heading?: { text: string; last: number };
  done: boolean;
  leftOut?: LeftOutReason | undefined;
  text: string;
  criteria: string[];
  fields: Field[];
  boxes: Box[];
  verify: string[];
  files: string[];
  cites: string[];
  /** The ids of earlier items that it names in its dialect's own words. */
  after: string[];
  /** It may run beside its neighbours that may too. */
  isParallel: boolean;
  /** Its tests fail until the next other item is done, or until the end of its section. */
  failsUntil: 'next' | 'section_end' | null;
}

/** Items that belong together by the plan's own headings or numbers. */
export interface Group {
  id: string;
  title: string;
  /** What the plan says about them all. */
  context: string;
  units: Unit[];
}

const FAILING_TEST =
  /\b(?:write|add|create)\b[^.;]{0,60}\b(?:failing|red)\b[^.;]{0,40}\b(?:tests?|specs?)\b|\btests?\b[^.;]{0,80}\b(?:should|must|that|to|they) fails?\b|\btests? first\b|^\W*RED\b|\(RED\)|失敗するテスト/i;
const WORD_WITH_DOT = /(?<!\S)[^\s.]*\.\S*/g;
const PATH = /(?<![\w:/.-])(?:[\w@.-]+\/)+[\w@.-]*\.[A-Za-z]\w{0,5}\b|(?<=`)[\w-]+\.[a-z]{1,4}(?=[`:])/g;

export function unitOf(markdown: Markdown, box: Checkbox, id: string, title: string, notes?: Notes): Unit {
  const [, ...nested] = withNested(box);
  return {
    id,
    title: title || id,
    line: box.first,
    done: box.done && !nested.some(isPending),
    text: textBetween(markdown, box.first, box.last),
    criteria: [`${id} ${title}`.trim(), ...box.details],
    fields: [
      ...personFields(isForPerson(title) ? title : box.text, box.first, box.done ? undefined : notes),
      ...box.fields,
    ],
    boxes: [{ line: box.first, text: box.text, done: box.done }, ...nested.map(boxOf)],
    verify: [],
    files: pathsIn([title, ...box.details].join('\n')),
    cites: [],
    after: [],
    isParallel: false,
    failsUntil: FAILING_TEST.test(title) ? 'next' : null,
  };
}

/** A box within an item. */
export function boxOf({ first, text, done }: Checkbox): Box {
  const isCancelled = isStruck(text);
  return { line: first, text, done, isCancelled, isNotForAgent: isCancelled || isForPerson(text) };
}

export function pathsIn(text: string): string[] {
  // No path has a space in it, so only the words with a dot are searched.
  const words = text.slice(0, 20_000).match(WORD_WITH_DOT) ?? [];
  const paths =
    words
      .filter((word) => word.length < 300)
      .join(' ')
      .match(PATH) ?? [];
  return [...new Set(paths.map((path) => path.replace(/^\.\//, '')))];
}

/** Splits a leading id, bold or not, from a box's text. */
export function splitId(text: string, id: RegExp): [id: string, title: string] {
  const match = new RegExp(`^(\\*\\*)?(${id.source})[.:：]?(\\*\\*)?[.:：]?(?:\\s+|$)`, 'i').exec(text);
  if (match === null) return ['', text];
  const rest = text.slice(match[0].length);
  return [match[2] ?? '', match[1] && !match[3] ? rest.replace('**', '') : rest];
}

/** One group for each run of boxes under the same heading, which `headingOf` picks from those above a box. */
export function bySection(
  markdown: Markdown,
  boxes: readonly Checkbox[],
  headingOf: (box: Checkbox) => Checkbox['headings'][number] | undefined,
  read: (box: Checkbox) => Unit,
): Group[] {
  const groups: (Group & { line: number | undefined })[] = [];
  for (const box of boxes) {
    const heading = headingOf(box);
    if (groups.length === 0 || groups.at(-1)?.line !== heading?.line) {
      const [, number = '', title = ''] =
        /^(?:(?:phase\s+)?(\d+(?:\.\d+)*[a-z]?)[.:)：]?\s+)?(.*)$/i.exec(heading?.text ?? '') ?? [];
      const context = heading ? textBetween(markdown, heading.line, box.first - 1).trim() : '';
      groups.push({ id: number || String(groups.length + 1), title, context, units: [], line: heading?.line });
    }
    groups.at(-1)?.units.push(read(box));
  }
  return groups;
}
