import type { Node } from 'commonmark';
import type { PhrasingContent } from 'mdast';
import { toString as plainText } from 'mdast-util-to-string';
import { parseInlines, type Ranges } from './parser.js';
import type { Piece, Point, Position } from './piece.js';

interface Places {
  content: string;
  ranges: Ranges;
  pointAt(index: number): Point;
}

/** A paragraph or heading that is parsed when its children are asked for. Most are only ever read as written. */
export class LazyInlines<Type extends 'paragraph' | 'heading'> {
  /** An own property, so that the node can be copied and compared as any other. */
  static readonly #CHILDREN: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyInlines<'paragraph'>): PhrasingContent[] {
      this.#children ??= inlinesIn(
        this.#content ?? this.#piece.restOfLine(this.position.start),
        this.position.start,
        this.#piece,
      );
      return this.#children;
    },
  };

  readonly type: Type;
  readonly position: Position;
  declare readonly children: PhrasingContent[];
  /** Left out where it is the rest of the first line, to save room. */
  readonly #content: string | undefined;
  readonly #piece: Piece;
  #children: PhrasingContent[] | undefined;

  constructor(type: Type, position: Position, content: string, piece: Piece) {
    this.type = type;
    this.position = position;
    this.#content = type === 'paragraph' && position.start.line === position.end.line ? undefined : content;
    this.#piece = piece;
    Object.defineProperty(this, 'children', LazyInlines.#CHILDREN);
  }
}

function inlinesIn(written: string, start: Point, piece: Piece): PhrasingContent[] {
  const content = written.trim();
  const { paragraph, ranges } = parseInlines(content);
  const skipped = written.slice(0, written.indexOf(content)).split('\n').length - 1;
  return childrenOf(paragraph, { content, ranges, pointAt: locator(content, piece.lineOf(start) + skipped, piece) });
}

/** Finds places of the content in the file, in rising order. Each of its lines is the end of a line there. */
function locator(content: string, firstLine: number, piece: Piece): Places['pointAt'] {
  const lines = content.split('\n');
  let [row, rowStart] = [0, 0];
  let indent: number | undefined;
  return (index): Point => {
    while (index > rowStart + (lines[row]?.length ?? index)) {
      rowStart += (lines[row++]?.length ?? 0) + 1;
      indent = undefined;
    }
    indent ??= piece.textOf(firstLine + row).lastIndexOf(lines[row] ?? '');
    return piece.pointAt(firstLine + row, indent + index - rowStart + 1);
  };
}

/** Only HTML and text have a position. That of text may take in emphasis marks beside it. */
function childrenOf(parent: Node, places: Places): PhrasingContent[] {
  const children: PhrasingContent[] = [];
  for (let node = parent.firstChild; node !== null; node = node.next) {
    if (node.literal === '') continue;
    const [previous, child] = [children.at(-1), inlineOf(node, places)];
    if (previous?.type === 'text' && child.type === 'text') {
      previous.value += child.value;
      if (previous.position && child.position) previous.position.end = child.position.end;
    } else children.push(child);
  }
  // A copy has no room to spare, which a grown array has.
  return children.slice();
}

function inlineOf(node: Node, places: Places): PhrasingContent {
  const value = node.literal ?? '\n';
  switch (node.type) {
    case 'code':
      return { type: 'inlineCode', value: codeOf(node, places) };
    case 'linebreak':
      return { type: 'break' };
    case 'emph':
      return { type: 'emphasis', children: childrenOf(node, places) };
    case 'strong':
      return { type: 'strong', children: childrenOf(node, places) };
    case 'link':
      return { type: 'link', url: node.destination ?? '', children: childrenOf(node, places) };
    case 'image':
      return { type: 'image', url: node.destination ?? '', alt: plainText(childrenOf(node, places)) };
    default: {
      const range = places.ranges.get(node);
      const position = range && { start: places.pointAt(range[0]), end: places.pointAt(range[1]) };
      return { type: node.type === 'html_inline' ? 'html' : 'text', value, position };
    }
  }
}

/** With its line ends, which commonmark.js turns into spaces. */
function codeOf(node: Node, { content, ranges }: Places): string {
  const [start, end] = ranges.get(node) ?? [0, 0];
  const { length } = node.literal ?? '';
  const first = (start + end - length) / 2;
  return content.slice(first, first + length);
}
