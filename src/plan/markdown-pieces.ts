import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { blocksIn } from './commonmark/blocks.js';
import { checkMarkdownLimits } from './limits.js';

const PIECE_LENGTH = 8000;
const PROBE = '# probe';
const PLAIN_BULLETS = /(?:^[ \t]{1,40}[-*+] [^\n[［:：<]*\n){300,5000}/gm;
const PLAIN_PROSE = /(?:^[ \t]{0,40}\p{L}[^\n[［:：<]*\n){300,5000}/gmu;
const LINES_READ = 200;

/**
 * The parsers' time and memory grow faster than their input, so a long text is read in pieces. A piece ends before an
 * unindented heading, bullet or paragraph, provided that a heading put there is read as one: it is then in no fence or comment.
 */
export function parseInPieces(whole: string, file = ''): Root {
  const source = whole.replace(PLAIN_BULLETS, blankExcess).replace(PLAIN_PROSE, blankExcess);
  checkMarkdownLimits(source, file);
  const children: Root['children'] = [];
  const cut = /^(?:#{1,6}|[-*+]|\d{1,9}[.)]) |(?<=\n[ \t]{0,200}\n)\S/gm;
  let lines = 0;
  for (let start = 0, length = PIECE_LENGTH; start < source.length; ) {
    cut.lastIndex = start + length;
    const end = cut.exec(source)?.index ?? source.length;
    const piece = source.slice(start, end);
    const nodes = nodesIn(end === source.length ? piece : piece + PROBE, start, lines);
    const swallower = end < source.length ? nodes.pop() : undefined;
    const read = (swallower?.position?.start.offset ?? end) - start;
    for (const node of nodes) children.push(node);
    // A block that is still open starts the next piece, which reaches to where it may close.
    const kept = read === piece.length ? read : piece.lastIndexOf('\n', read) + 1;
    length = read === piece.length ? PIECE_LENGTH : lengthToClose(source, start + kept, end);
    [start, lines] = [start + kept, lines + piece.slice(0, kept).split('\n').length - 1];
  }
  const last = { line: lines + 1, column: 1, offset: source.length };
  return { type: 'root', children, position: { start: { line: 1, column: 1, offset: 0 }, end: last } };
}

function nodesIn(piece: string, offset: number, lines: number): Root['children'] {
  return blocksIn(piece, offset, lines) ?? fromMarkdown(piece).children.map((node) => shifted(node, offset, lines));
}

function lengthToClose(source: string, start: number, end: number): number {
  const opening = /^ {0,3}(`{3,}|~{3,}|<!--)/.exec(source.slice(start, end))?.[1];
  if (opening === undefined) return (end - start) * 2;
  const closing = new RegExp(opening === '<!--' ? '-->' : `^ {0,3}${opening}+[ \\t]*$`, 'gm');
  closing.lastIndex = end;
  return (closing.exec(source)?.index ?? source.length) + 1 - start;
}

/** Hundreds of lines in a row with no box or field are only text, which reaches the agents from the file's lines. */
function blankExcess(run: string): string {
  const lines = run.split(/(?<=\n)/);
  const blanked = lines
    .slice(LINES_READ, -1)
    .map((line) => '\n'.padStart(line.length))
    .join('');
  return [...lines.slice(0, LINES_READ), blanked, lines.at(-1)].join('');
}

function shifted<Node extends Nodes>(node: Node, offset: number, lines: number): Node {
  for (const point of node.position ? [node.position.start, node.position.end] : []) {
    point.line += lines;
    point.offset = (point.offset ?? 0) + offset;
  }
  for (const child of 'children' in node ? node.children : []) shifted(child, offset, lines);
  return node;
}
