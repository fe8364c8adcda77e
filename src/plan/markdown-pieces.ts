import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

const PIECE_LENGTH = 8000;
const PROBE = '# probe';
const PLAIN_BULLETS = /(?:^[ \t]+[-*+] [^\n[［:：<]*\n){300,}/gm;
const BULLETS_READ = 200;

/**
 * The parser's time and memory grow faster than its input, so a long text is read in pieces. A piece ends before an
 * unindented heading or bullet, provided that a heading put there is read as one: it is then in no fence or comment.
 */
export function parseInPieces(whole: string): Root {
  const source = whole.replace(PLAIN_BULLETS, blankExcessBullets);
  const children: Root['children'] = [];
  const cut = /^(?:#{1,6}|[-*+]) /gm;
  for (let start = 0, lines = 0, length = PIECE_LENGTH; start < source.length; ) {
    cut.lastIndex = start + length;
    const end = cut.exec(source)?.index ?? source.length;
    const piece = source.slice(start, end);
    const nodes = fromMarkdown(end === source.length ? piece : piece + PROBE).children;
    if (end < source.length && nodes.pop()?.position?.start.offset !== piece.length) {
      length = piece.length * 2;
      continue;
    }
    for (const node of nodes) children.push(shifted(node, start, lines));
    [start, lines, length] = [end, lines + piece.split('\n').length - 1, PIECE_LENGTH];
  }
  const last = { line: source.split('\n').length, column: 1, offset: source.length };
  return { type: 'root', children, position: { start: { line: 1, column: 1, offset: 0 }, end: last } };
}

/** Hundreds of bullets in a row with no box or field are only text, which reaches the agents from the file's lines. */
function blankExcessBullets(bullets: string): string {
  const lines = bullets.split(/(?<=\n)/);
  const blanked = lines.slice(BULLETS_READ, -1).join('').replace(/[^\n]/g, ' ');
  return [...lines.slice(0, BULLETS_READ), blanked, lines.at(-1)].join('');
}

function shifted<Node extends Nodes>(node: Node, offset: number, lines: number): Node {
  for (const point of node.position ? [node.position.start, node.position.end] : []) {
    point.line += lines;
    point.offset = (point.offset ?? 0) + offset;
  }
  for (const child of 'children' in node ? node.children : []) shifted(child, offset, lines);
  return node;
}
