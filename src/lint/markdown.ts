import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { findNodes } from '../plan/markdown.js';
import { blanked, checkStyle, MASK, type Violation } from './style.js';

export interface CheckedMarkdown {
  tree: Root;
  violations: Violation[];
  /** The offsets at which the sentence rule wants a line break, in order. */
  breaks: number[];
}

const FRONT_MATTER = /^---[ \t]*\r?\n(?=(?:[ \t]*(?:#.*)?\r?\n)*[^\s:#][^\s:]*:)[\s\S]*?\n---[ \t]*(?=\r?\n|$)/;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const NOT_PROSE = /^[ \t]*(?:[#|>]|(?:[-*+]|\d+[.)])[ \t])/;
const OPENERS = '(（[「『【〔《';
const CLOSERS = ')）]」』】〕》';
const EMPHASIS_MARKS = '*_~';
const ONE_SENTENCE = 'Write one sentence per line: break the line after 。';

/** `text` has no BOM, and keeps its own line ends. */
export function checkMarkdown(text: string): CheckedMarkdown {
  const bodyStart = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  const tree = fromMarkdown(blanked(text.slice(0, bodyStart)) + text.slice(bodyStart));
  const nodes = descendantsOf(tree);
  const emphases = new Set(nodes.filter(({ type }) => ['emphasis', 'strong'].includes(type)).map(startOf));
  const checked: CheckedMarkdown = { tree, violations: [], breaks: [] };
  let offset = 0;
  for (const [index, line] of visibleText(text, nodes).split('\n').entries()) {
    const isProse = offset >= bodyStart && !NOT_PROSE.test(line);
    const columns = isProse ? sentenceEnds(line, (column) => emphases.has(offset + column)) : [];
    if (columns.length > 0) checked.violations.push({ line: index + 1, section: 'sentence', message: ONE_SENTENCE });
    checked.violations.push(...checkStyle(line, index + 1));
    checked.breaks.push(...columns.map((column) => offset + column));
    offset += line.length + 1;
  }
  return checked;
}

export function startOf(node: Nodes): number {
  return node.position?.start.offset ?? 0;
}

export function endOf(node: Nodes): number {
  return node.position?.end.offset ?? 0;
}

/** The node and all below it, in the order of the file. */
function descendantsOf(node: Nodes): Nodes[] {
  const always = (): boolean => true;
  return findNodes([node], always, always);
}

/** The text with its code and comments overwritten. */
function visibleText(text: string, nodes: readonly Nodes[]): string {
  let visible = '';
  for (const node of nodes) {
    if (node.type !== 'code' && node.type !== 'inlineCode' && node.type !== 'html') continue;
    const source = text.slice(startOf(node), endOf(node));
    visible += text.slice(visible.length, startOf(node));
    visible += node.type === 'html' ? source.replace(COMMENT, (comment) => blanked(comment)) : blanked(source, MASK);
  }
  return visible + text.slice(visible.length);
}

/** The columns after each 。 that another sentence follows. */
function sentenceEnds(line: string, opensEmphasis: (column: number) => boolean): number[] {
  const columns: number[] = [];
  let depth = 0;
  for (const [index, character] of line.split('').entries()) {
    if (OPENERS.includes(character)) depth += 1;
    else if (CLOSERS.includes(character)) depth = Math.max(0, depth - 1);
    if (character !== '。' || depth > 0) continue;
    const [next] = line.slice(index + 1).trimStart();
    if (next === undefined || CLOSERS.includes(next)) continue;
    if (!EMPHASIS_MARKS.includes(line.charAt(index + 1)) || opensEmphasis(index + 1)) columns.push(index + 1);
  }
  return columns;
}
