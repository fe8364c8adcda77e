import type { Node } from '@vscode/tree-sitter-wasm';
import { nodesOf } from '../../gate/languages/syntax.js';
import { checkStyle, type Violation } from '../style.js';
import { lineOf } from './passage.js';

interface Line {
  line: number;
  text: string;
}

/** With its markers. */
interface Comment extends Line {
  followsCode: boolean;
}

const DIRECTIVE = /^\/\/(?:[a-z0-9]+:[a-z0-9]|line |extern |export |nolint)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})(.*)$/;
const LIST_ITEM = /^\s*(?:[-*+•]|\d+[.)])[ \t]/;

export function checkGo(root: Node, source: string): Violation[] {
  const followsCode = ({ startIndex }: Node): boolean =>
    source.slice(source.lastIndexOf('\n', startIndex) + 1, startIndex).trim() !== '';
  return checkComments(
    nodesOf(root, 'comment').map((node) => ({ line: lineOf(node), text: node.text, followsCode: followsCode(node) })),
  );
}

/** Go's grammar cannot read a templ file, so only comments that have a line to themselves are known. */
export function checkTempl(source: string): Violation[] {
  const lines = source.split('\n').map((text, index) => ({ line: index + 1, text: text.trim(), followsCode: false }));
  return checkComments(lines.filter(({ text }) => text.startsWith('//')));
}

/** Line comments that follow one another are one text, in which a fence or a list goes on. */
function checkComments(comments: readonly Comment[]): Violation[] {
  const texts: Line[][] = [];
  let nextLine = 0;
  for (const { line, text, followsCode } of comments) {
    const isBlock = text.startsWith('/*');
    if (isBlock || followsCode || line !== nextLine) texts.push([]);
    if (isBlock) texts.at(-1)?.push(...blockLines(text, line));
    else if (!DIRECTIVE.test(text)) texts.at(-1)?.push({ line, text: text.replace(/^\/\/ ?/, '') });
    nextLine = isBlock || followsCode ? 0 : line + 1;
  }
  return texts.flatMap(proseOf).flatMap(({ text, line }) => checkStyle(text, line));
}

function blockLines(comment: string, line: number): Line[] {
  const [first = '', ...rest] = comment.slice(2, -2).split('\n');
  const indent = Math.min(...rest.map((text) => text.search(/[^ \t]/)).filter((width) => width >= 0));
  const texts = [first.trimStart(), ...rest.map((text) => text.slice(indent))];
  return texts.map((text, index) => ({ line: line + index, text }));
}

function proseOf(lines: readonly Line[]): Line[] {
  let fence: string | null = null;
  let inList = false;
  return lines.filter(({ text }) => {
    const [, marks, info = ''] = FENCE.exec(text) ?? [];
    if (fence !== null) {
      if (marks?.startsWith(fence) && info.trim() === '') fence = null;
      return false;
    }
    fence = marks ?? null;
    const isIndented = /^[ \t]/.test(text);
    inList = LIST_ITEM.test(text) || (inList && isIndented);
    return fence === null && (inList || !isIndented);
  });
}
