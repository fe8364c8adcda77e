import type { Heading, Nodes, Root, RootContent } from 'mdast';
import { toString as plainText } from 'mdast-util-to-string';
import { checkSize } from './limits.js';
import { parseInPieces } from './markdown-pieces.js';

export interface Markdown {
  tree: Root;
  /** What was parsed. Its lines are the file's lines, but its columns may differ. */
  source: string;
  /** The file's lines as written. */
  lines: string[];
}

/** Lines count from 1, and both ends belong to the span. */
export interface Span {
  first: number;
  last: number;
}

export interface Section extends Span {
  /** In lower case, without a final colon. */
  name: string;
  nodes: RootContent[];
}

const FRONT_MATTER = /^(---|\+\+\+) *\n(?=[\w"-]+ *[:=])[\s\S]*?\n\1 *$/my;
const INDENT_AND_MARKER = /^[ \t\u00a0\u3000]*(?:(?:[-*+]|#{1,6})[ \u00a0\u3000])?/gm;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;

/** Throws an InputError that names `file` when the text is past a limit. */
export function readMarkdown(text: string, file = 'The file'): Markdown {
  checkSize(text, file);
  const plain = withPlainLineEnds(text);
  const source = plain
    .replace(FRONT_MATTER, onlyLineEnds)
    // CommonMark sees no list or heading behind the spaces that word processors and Japanese keyboards produce.
    .replace(INDENT_AND_MARKER, (lead) =>
      !/[\u00a0\u3000]/.test(lead) ? lead : lead.replace(/(?<=[-*+#])\s|\u00a0/g, ' ').replaceAll('\u3000', '  '),
    );
  return { tree: parseInPieces(source, file), source, lines: plain.split('\n') };
}

export function withPlainLineEnds(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

/** Each heading down to `maxDepth`, with what follows it up to the next such heading. */
export function splitAtHeadings({ tree }: Markdown, maxDepth: number): { heading: Heading; nodes: RootContent[] }[] {
  const parts: { heading: Heading; nodes: RootContent[] }[] = [];
  for (const node of tree.children) {
    if (node.type === 'heading' && node.depth <= maxDepth) parts.push({ heading: node, nodes: [] });
    else parts.at(-1)?.nodes.push(node);
  }
  return parts;
}

/** What lies under each `##` heading. */
export function sectionsOf(markdown: Markdown): Section[] {
  return splitAtHeadings(markdown, 2).flatMap(({ heading, nodes }) => {
    const name = headingText(heading).replace(/\s*[:：]$/, '');
    const span = { first: spanOf(heading).first, last: spanOf(nodes.at(-1) ?? heading).last };
    return heading.depth === 2 ? { name: name.toLowerCase(), nodes, ...span } : [];
  });
}

/** The Markdown under the `##` headings whose names pass the test. */
export function sectionText(markdown: Markdown, isWanted: (name: string) => boolean): string {
  return sectionsOf(markdown)
    .filter(({ name }) => isWanted(name))
    .map(({ nodes }) => withoutComments(markdown, nodes).trim())
    .join('\n\n');
}

export function headingText(heading: Heading): string {
  return plainText(heading, { includeHtml: false }).replace(/\s+/g, ' ').trim();
}

export function spanOf(node: Nodes): Span {
  return { first: node.position?.start.line ?? 1, last: node.position?.end.line ?? 1 };
}

export function sourceOf({ source }: Markdown, node: Nodes): string {
  return source.slice(node.position?.start.offset, node.position?.end.offset);
}

/** The file's own words from one line to another. */
export function textBetween({ lines }: Markdown, first: number, last: number): string {
  return lines
    .slice(first - 1, last)
    .join('\n')
    .trimEnd();
}

/** The Markdown from the first node to the last. Comments leave their line ends behind, so lines keep their numbers. */
export function withoutComments(markdown: Markdown, nodes: readonly Nodes[]): string {
  const { source } = markdown;
  const hasComment = (node: Nodes): boolean => sourceOf(markdown, node).includes('<!--');
  let text = '';
  let offset = nodes[0]?.position?.start.offset ?? 0;
  for (const { type, position } of nodes.filter(hasComment).flatMap((node) => blocksOf(node, hasComment))) {
    if (type !== 'html') continue;
    text += source.slice(offset, position?.start.offset);
    text += source.slice(position?.start.offset, position?.end.offset).replace(COMMENT, onlyLineEnds);
    offset = position?.end.offset ?? offset;
  }
  return text + source.slice(offset, nodes.at(-1)?.position?.end.offset ?? 0);
}

/** The node and all below it, in the order of the file. */
export function descendantsOf(node: Nodes): Nodes[] {
  return blocksOf(node, () => true);
}

/** Likewise, but inline markup is costly to parse, so it is left out unless its paragraph or heading `isEntered`. */
export function blocksOf(node: Nodes, isEntered?: (block: Nodes) => boolean): Nodes[] {
  const found: Nodes[] = [];
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    found.push(next);
    if ((next.type === 'paragraph' || next.type === 'heading') && !isEntered?.(next)) continue;
    if ('children' in next) for (const child of next.children.toReversed()) pending.push(child);
  }
  return found;
}

function onlyLineEnds(text: string): string {
  return text.replace(/[^\n]+/g, '');
}
