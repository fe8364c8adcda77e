import type { Node } from 'commonmark';
import type { BlockContent, Code, Heading, Html, List, ListItem, RootContent } from 'mdast';
import { hasDispute, mayBeOpen } from './disputes.js';
import { LazyInlines } from './inlines.js';
import { contentOf, parseBlocks } from './parser.js';
import { Piece, type Position } from './piece.js';

/**
 * The blocks of `text` as mdast's own parser gives them, but from commonmark.js, which is many times as fast. `offset` and
 * `lines` say how much of the file lies before the text. Null when the two parsers may disagree on it, or when it
 * defines a link, of which commonmark.js keeps no trace.
 */
export function blocksIn(text: string, offset: number, lines: number): RootContent[] | null {
  const document = parseBlocks(text);
  if (document === null || hasDispute(text, document)) return null;
  return childrenOf(document, new Piece(text, offset, lines), blockOf);
}

function childrenOf<Child>(parent: Node, piece: Piece, convert: (node: Node, piece: Piece) => Child): Child[] {
  const nodes: Node[] = [];
  for (let node = parent.firstChild; node !== null; node = node.next) nodes.push(node);
  return nodes.map((node) => convert(node, piece));
}

function blockOf(node: Node, piece: Piece): BlockContent {
  if (node.type === 'list') return listOf(node, piece);
  const position = positionOf(node, piece);
  switch (node.type) {
    case 'paragraph':
      return new LazyInlines('paragraph', position, contentOf(node), piece);
    case 'heading':
      return Object.assign(new LazyInlines('heading', position, contentOf(node), piece), {
        depth: node.level as Heading['depth'],
      });
    case 'block_quote':
      return { type: 'blockquote', children: childrenOf(node, piece, blockOf), position };
    case 'html_block':
      return htmlOf(node, position, piece);
    case 'code_block':
      return codeOf(node, position, piece);
    default:
      return { type: 'thematicBreak', position };
  }
}

function htmlOf(node: Node, { start, end }: Position, piece: Piece): Html {
  const value = node.literal ?? '';
  const isOpen = node.next === null && /^\s*<!--/.test(value) && mayBeOpen(node) && end.line < piece.end.line;
  return { type: 'html', value: isOpen ? `${value}\n` : value, position: { start, end: isOpen ? piece.end : end } };
}

function codeOf(node: Node, { start, end }: Position, piece: Piece): Code {
  const [, lang = null, meta = null] = /^([^ \t]+)(?:[ \t]+(.*))?/s.exec(node.info ?? '') ?? [];
  const [line, column] = node.sourcepos[0];
  // Indented code starts with its indentation, so that it never looks fenced.
  const indent = node.info === null ? /(?: {0,3}\t| {1,4})$/.exec(piece.textOf(line).slice(0, column - 1)) : null;
  const position = {
    start: indent ? piece.pointAt(line, indent.index + 1) : start,
    end: mayBeOpen(node) ? piece.end : end,
  };
  return { type: 'code', lang, meta, value: (node.literal ?? '').slice(0, -1), position };
}

/** A list and its items share the points of what they hold, as points are much of a tree's size. */
function listOf(node: Node, piece: Piece): List {
  const children = childrenOf(node, piece, itemOf);
  const start = children[0]?.position?.start;
  const end = children.at(-1)?.position?.end;
  const position = start && end && { start, end };
  return { type: 'list', ordered: node.listType === 'ordered', children, position };
}

function itemOf(node: Node, piece: Piece): ListItem {
  const children = childrenOf(node, piece, blockOf);
  const start = piece.pointAt(node.sourcepos[0][0], node.sourcepos[0][1]);
  const end = children.at(-1)?.position?.end ?? piece.endOf(node.sourcepos[1][0]);
  return { type: 'listItem', children, position: { start, end } };
}

function positionOf({ sourcepos }: Node, piece: Piece): Position {
  return { start: piece.pointAt(sourcepos[0][0], sourcepos[0][1]), end: piece.endOf(sourcepos[1][0]) };
}
