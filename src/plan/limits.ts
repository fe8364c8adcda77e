import { InputError } from '../support/errors.js';
import { withCommas } from '../support/text.js';

/** docs/plans.md states these. The parsers' time and memory grow faster than their input, so they are checked first. */
const LIMITS = {
  bytes: 5 * 2 ** 20,
  lines: 300_000,
  lineLength: 50_000,
  depth: 32,
  indent: 200,
  blocks: 100_000,
  marks: 300_000,
  blockLines: 5000,
  paragraphCost: 200_000_000,
  jsonValues: 200_000,
  items: 20_000,
  dependencies: 500_000,
};

const CONTAINER = /[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])(?=[ \t]|$))/y;
const RULE = /^[ \t]*[-*][-* \t]*$/;
const HEADING = /^ {0,3}(?:#{1,6}(?: |$)|[=-]+ *$)/;
const BULLET = /^ *(?:[-*+]|(\d{1,9})[.)]) +\S/;
const BOX_ITEM = /^(?:[-*+]|\d{1,9}[.)]) \[.\] /;
const HEADING_ITEM = /^#{1,6} (?:Task|Step|\[.\]) /;
/** An underscore within a word opens nothing. */
const MARK = /\*\*?|(?<![a-z\d])__?|__?(?![a-z\d])|`+|[[\]<\\&]/gi;
const INNER_UNDERSCORE = /(?<=[a-z\d])_(?=[a-z\d])/gi;

interface Paragraph {
  marks: number;
  length: number;
  isItem: boolean;
  bulletIndent: number;
  brackets: number[];
}

type Refuse = (message: string, fix: string) => never;

export function checkSize(text: string, file: string): void {
  if (Buffer.byteLength(text) > LIMITS.bytes)
    throw new InputError([{ file, message: 'This file is over 5 MB.', fix: 'Split it, or check the path.' }]);
  const ends = /\r\n?|\n/g;
  for (let lines = 1; ends.test(text); lines++) {
    if (lines >= LIMITS.lines)
      throw new InputError([{ file, message: `This file has over ${figure('lines')} lines.`, fix: 'Split it.' }]);
  }
}

export function checkCount(count: number, what: 'items' | 'dependencies', file: string): void {
  if (count > LIMITS[what])
    throw new InputError([{ file, message: `This plan has over ${figure(what)} ${what}.`, fix: 'Split it.' }]);
}

/** One pass over text with LF line ends. Code counts too, since only the parser knows where a fence ends. */
export function checkMarkdownLimits(source: string, file: string): void {
  const total = { lines: 0, blocks: 0, marks: 0, cost: 0, blockLines: 0, boxes: 0, headings: 0 };
  const refuse: Refuse = (message, fix) => {
    throw new InputError([{ file, line: total.lines, message, fix }]);
  };
  let isInFence = false;
  let paragraph = newParagraph(false, 0);
  for (let start = 0, end = 0; start <= source.length; start = end + 1) {
    end = source.indexOf('\n', start);
    if (end < 0) end = source.length;
    const line = source.slice(start, end);
    total.lines++;
    if (line.length > LIMITS.lineLength)
      refuse(`This line is over ${figure('lineLength')} characters long.`, 'Move its content to a file of its own.');
    const indent = line.search(/\S/);
    if (indent < 0) {
      paragraph = newParagraph(false, paragraph.bulletIndent);
      continue;
    }
    const bullet = BULLET.exec(line);
    // Only the number 1 starts a list in the middle of a paragraph, and a deeply indented bullet is more of its text.
    const isSibling = paragraph.isItem && indent <= paragraph.bulletIndent;
    const startsItem =
      bullet !== null &&
      indent <= paragraph.bulletIndent + (paragraph.isItem ? 5 : 3) &&
      ((bullet[1] ?? '1') === '1' || isSibling || paragraph.length === 0);
    const isHeading = HEADING.test(line);
    if (indent === 0 && (startsItem || paragraph.length === 0 || /^#+ /.test(line))) total.blockLines = 0;
    if (startsItem || isHeading) paragraph = newParagraph(startsItem, indent);
    paragraph.bulletIndent = Math.min(paragraph.bulletIndent, indent);

    const marks = countMarks(line, paragraph.brackets, refuse);
    total.cost -= paragraph.marks * paragraph.length;
    paragraph.marks += marks + 1;
    paragraph.length += line.length + 1;
    total.cost += paragraph.marks * paragraph.length;
    total.marks += marks + (line.includes('_') ? (line.match(INNER_UNDERSCORE)?.length ?? 0) : 0);
    total.blocks += countContainers(line, refuse) + Number(isHeading);
    // An early guess, which the reader's own count follows. Boxes may be the items, or the steps of headings.
    if (/^(?:```|~~~)/.test(line)) isInFence = !isInFence;
    if (!isInFence && BOX_ITEM.test(line) && total.headings === 0) checkCount(++total.boxes, 'items', file);
    if (!isInFence && HEADING_ITEM.test(line)) checkCount(++total.headings, 'items', file);
    if (total.cost > LIMITS.paragraphCost)
      refuse('The paragraphs up to here are too long for the marks in them.', 'Break them up with blank lines.');
    if (++total.blockLines > LIMITS.blockLines)
      refuse(`This block is over ${figure('blockLines')} lines long.`, 'Break it up with headings.');
    if (total.marks > LIMITS.marks) refuse(`This file has over ${figure('marks')} inline marks.`, 'Split it.');
    if (total.blocks > LIMITS.blocks)
      refuse(`This file has over ${figure('blocks')} bullets, quote marks and headings.`, 'Split it.');
  }
}

/** Strings and comments are passed over as the parser does. */
export function checkJsonLimits(text: string, file: string): void {
  let [depth, values, line] = [0, 0, 1];
  const refuse: Refuse = (message, fix) => {
    throw new InputError([{ file, line, message, fix }]);
  };
  const open: string[] = [];
  let within = '';
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    if (character === '\n') line++;
    if (within === '*') {
      if (text.startsWith('*/', index)) [within, index] = ['', index + 1];
    } else if (within !== '') {
      if (character === '\n' || character === '\r' || (within === '"' && character === '"')) within = '';
      else if (within === '"' && character === '\\') index++;
    } else if (character === '"') [within, values] = ['"', values + 1];
    else if (character === '/' && /[/*]/.test(text.charAt(index + 1))) within = text.charAt(++index);
    else if (character === '[' || character === '{') depth = open.push(character === '[' ? ']' : '}');
    else if (character === open.at(-1)) open.pop();
    if (within === '' && ',[{'.includes(character)) values++;
    if (depth > LIMITS.depth) refuse(tooDeep('Brackets'), 'Flatten them.');
    if (values > LIMITS.jsonValues)
      refuse(`This file has over ${figure('jsonValues')} strings, commas and opening brackets.`, 'Split it.');
  }
}

function newParagraph(isItem: boolean, bulletIndent: number): Paragraph {
  return { marks: 0, length: 0, isItem, bulletIndent, brackets: [] };
}

function countContainers(line: string, refuse: Refuse): number {
  if (RULE.test(line) && line.length <= LIMITS.indent) return Math.min(line.replace(/\s/g, '').length, LIMITS.depth);
  let count = 0;
  let width = 0;
  CONTAINER.lastIndex = 0;
  for (let match = CONTAINER.exec(line); match !== null; match = CONTAINER.exec(line)) {
    width += match[0].includes('\t') ? match[0].replaceAll('\t', '    ').length : match[0].length;
    if (++count > LIMITS.depth) refuse(tooDeep('Quotes and lists'), 'Flatten them.');
    if (width > LIMITS.indent) refuse(`This list is nested too deeply, past column ${LIMITS.indent}.`, 'Flatten it.');
  }
  // Each level of indentation is a container that the parser enters again.
  return count + Math.floor(width / 16);
}

/** `open` has, for each bracket that is still open, how deep the pairs in it go. One that never closes nests nothing. */
function countMarks(line: string, open: number[], refuse: Refuse): number {
  let count = 0;
  for (const mark of line.match(MARK) ?? []) {
    count++;
    if (mark === '[') open.push(0);
    if (mark !== ']' || open.length === 0) continue;
    const depth = (open.pop() ?? 0) + 1;
    if (depth > LIMITS.depth) refuse(tooDeep('Brackets'), 'Flatten them.');
    if (open.length > 0) open.push(Math.max(open.pop() ?? 0, depth));
  }
  return count;
}

function tooDeep(what: string): string {
  return `${what} are nested too deeply here, past ${LIMITS.depth} levels.`;
}

function figure(limit: keyof typeof LIMITS): string {
  return withCommas(LIMITS[limit]);
}
