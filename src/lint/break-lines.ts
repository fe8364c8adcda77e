import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { type CheckedMarkdown, endOf, startOf } from './markdown.js';

interface BrokenText {
  text: string;
  /** For each line of the new text, the number that it had before. */
  oldLines: number[];
}

const AFTER_SENTENCE = /。[ \t\r\n]*/g;
const TAG_OR_SENTENCE_END = new RegExp(`(<[^>]*>)|${AFTER_SENTENCE.source}`, 'g');
const KEEPS_SPACE = /<(?:pre|script|style|textarea)\b/i;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ \t|:-]+$/m;

/** Inserts the line breaks that the sentence rule wants, but none that would change what the page shows. */
export function breakLines(text: string, { tree, breaks }: CheckedMarkdown): BrokenText {
  const safe = tree.children.flatMap((block) => {
    const start = text.lastIndexOf('\n', startOf(block)) + 1;
    const inside = breaks.filter((offset) => offset > start && offset < endOf(block)).map((offset) => offset - start);
    if (inside.length === 0) return [];
    return safeBreaks(text.slice(start, endOf(block)), inside).map((offset) => offset + start);
  });
  const oldLines = [1];
  for (const [index, piece] of piecesOf(text, safe).entries()) {
    let line = oldLines.at(-1) ?? 1;
    if (index > 0) oldLines.push(line);
    for (const _ of piece.matchAll(/\n/g)) oldLines.push(++line);
  }
  return { text: withBreaks(text, safe), oldLines };
}

/** What follows a break may start a list, a heading or HTML. Parsing the block again is the only sure test. */
function safeBreaks(block: string, offsets: readonly number[]): readonly number[] {
  const shape = shapeOf(fromMarkdown(block));
  const keepsShape = (chosen: readonly number[]): boolean => shapeOf(fromMarkdown(withBreaks(block, chosen))) === shape;
  if (keepsShape(offsets)) return offsets;
  const kept: number[] = [];
  for (const offset of offsets) if (keepsShape([...kept, offset])) kept.push(offset);
  return kept;
}

/** The tree without positions, and without the white space after a sentence wherever that is not shown. */
function shapeOf(node: Nodes, isTable = false): string {
  const inTable = isTable || (node.type === 'paragraph' && node.children.some(holdsTableRule));
  const children = 'children' in node ? node.children.map((child) => shapeOf(child, inTable)) : [];
  const own = JSON.stringify({ ...node, position: null, children: null, value: shownValue(node, inTable) });
  return `${own}[${children.join()}]`;
}

/** CommonMark takes a table for a paragraph, but where tables are known a line break ends the row. */
function holdsTableRule(node: Nodes): boolean {
  return node.type === 'text' && TABLE_RULE.test(node.value);
}

function shownValue(node: Nodes, inTable: boolean): string | null {
  if (node.type === 'text' && !inTable) return node.value.replace(AFTER_SENTENCE, '。');
  if (node.type === 'html' && !KEEPS_SPACE.test(node.value)) {
    return node.value.replace(TAG_OR_SENTENCE_END, (_, tag?: string) => tag ?? '。');
  }
  return 'value' in node ? node.value : null;
}

function withBreaks(text: string, offsets: readonly number[]): string {
  const ends = offsets.map((offset) => lineEndAt(text, offset));
  return piecesOf(text, offsets)
    .map((piece, index) => piece + (ends[index] ?? ''))
    .join('');
}

function piecesOf(text: string, offsets: readonly number[]): string[] {
  return [0, ...offsets].map((start, index) => text.slice(start, offsets[index]));
}

/** A last line without an end takes that of the line before. */
function lineEndAt(text: string, offset: number): string {
  const own = text.indexOf('\n', offset);
  return text[(own === -1 ? text.lastIndexOf('\n') : own) - 1] === '\r' ? '\r\n' : '\n';
}
