import { Node, Parser } from 'commonmark';

// commonmark.js has no option to parse blocks and inline markup apart, and gives no places for the latter. This file alone
// reaches past its documented interface for those, which is why package.json names one exact version.

interface Internals extends Parser {
  refmap: object;
  blocks: { document: { finalize: unknown } };
  processInlines(): void;
  inlineParser: { pos: number; parse(block: Node): void; parseInline(block: Node): boolean };
}

type Unparsed = Node & { _string_content: string };

/** Where a node starts and ends in the content that it was parsed from. */
export type Ranges = Map<Node, [start: number, end: number]>;

/** Some of its patterns take the square of such a run's length. */
const LONG_RUN = /\S[ \t]{500}|(?<!`)`{500}/;

const parser = new Parser() as Internals;
parser.processInlines = (): void => {};
const findDefinitions = parser.blocks.document.finalize;
// Every parser would share this table.
parser.blocks = { ...parser.blocks, document: { ...parser.blocks.document } };
const { inlineParser } = parser;
const { parseInline } = inlineParser;

/** The document, with its paragraphs and headings still unparsed. Null when it defines a link or has a long run. */
export function parseBlocks(text: string): Node | null {
  if (LONG_RUN.test(text)) return null;
  // It would search the whole tree for definitions, which cannot be there without this pair.
  parser.blocks.document.finalize = text.includes(']:') ? findDefinitions : (): void => {};
  const document = parser.parse(text);
  return Object.keys(parser.refmap).length > 0 ? null : document;
}

/** The inline markup of a paragraph or heading, without indentation and quote marks. */
export function contentOf(block: Node): string {
  return (block as Unparsed)._string_content;
}

/** A paragraph of this content, which must be trimmed. */
export function parseInlines(content: string): { paragraph: Node; ranges: Ranges } {
  const paragraph = new Node('paragraph') as Unparsed;
  paragraph._string_content = content;
  const ranges: Ranges = new Map();
  inlineParser.parseInline = (block): boolean => {
    const start = inlineParser.pos;
    const hasRead = parseInline.call(inlineParser, block);
    if (hasRead && block.lastChild) ranges.set(block.lastChild, [start, inlineParser.pos]);
    return hasRead;
  };
  inlineParser.parse(paragraph);
  return { paragraph, ranges };
}
