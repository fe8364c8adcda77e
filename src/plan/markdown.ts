import type { Heading, Nodes, Root, RootContent } from 'mdast';
import { toString as plainText } from 'mdast-util-to-string';
import { withPlainLineEnds } from '../support/text.js';
import { checkSize } from './limits.js';
import { parseInPieces } from './markdown-pieces.js';

export interface Markdown {
  tree: Root;
  /** What was parsed. Its lines are the file's lines, but its columns may differ. */
  source: string;
  /** The file's lines as written. */
  lines: string[];
  /** The lines of `source`. */
  sourceLines: string[];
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

const FRONT_MATTER = /^(---|\+\+\+) *\n(?=[\w"-]+ *[:=])[\s\S]*?\n\1 *(?=\n|$)/;
const INDENT_AND_MARKER = /^[ \t\u00a0\u3000]*(?:(?:[-*+]|#{1,6})[ \u00a0\u3000])?/gm;
const WIDE_SPACE = /[\u00a0\u3000]/;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const headingTexts = new WeakMap<Heading, string>();

/** Throws an InputError that names `file` when the text is past a limit. */
export function readMarkdown(text: string, file = 'The file'): Markdown {
  checkSize(text, file);
  const plain = withPlainLineEnds(text);
  const source = withPlainSpaces(plain.replace(FRONT_MATTER, onlyLineEnds));
  const tree = parseInPieces(source, file);
  const lines = plain.split('\n');
  return { tree, source, lines, sourceLines: source === plain ? lines : source.split('\n') };
}

/** CommonMark sees no list or heading behind the spaces that word processors and Japanese keyboards produce. */
function withPlainSpaces(text: string): string {
  if (!WIDE_SPACE.test(text)) return text;
  return text.replace(INDENT_AND_MARKER, (lead) =>
    WIDE_SPACE.test(lead) ? lead.replace(/(?<=[-*+#])\s|\u00a0/g, ' ').replaceAll('\u3000', '  ') : lead,
  );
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
  const text =
    headingTexts.get(heading) ??
    plainText(heading, { includeHtml: false })
      .replace(/\s{2,}|[^\S ]/g, ' ')
      .trim();
  headingTexts.set(heading, text);
  return text;
}

export function spanOf(node: Nodes): Span {
  return { first: node.position?.start.line ?? 1, last: node.position?.end.line ?? 1 };
}

export function linesIn(spans: readonly Span[]): Set<number> {
  const lines = new Set<number>();
  for (const { first, last } of spans) for (let line = first; line <= last; line++) lines.add(line);
  return lines;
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
  let offset = nodes[0]?.position?.start.offset ?? 0;
  const whole = source.slice(offset, nodes.at(-1)?.position?.end.offset ?? 0);
  if (!whole.includes('<!--')) return whole;
  const hasComment = (node: Nodes): boolean => sourceOf(markdown, node).includes('<!--');
  let text = '';
  for (const { position } of findNodes(nodes, ({ type }) => type === 'html', hasComment)) {
    text += source.slice(offset, position?.start.offset);
    text += source.slice(position?.start.offset, position?.end.offset).replace(COMMENT, onlyLineEnds);
    offset = position?.end.offset ?? offset;
  }
  return text + source.slice(offset, nodes.at(-1)?.position?.end.offset ?? 0);
}

export function linesWithoutComments(markdown: Markdown): readonly string[] {
  const text = withoutComments(markdown, [markdown.tree]);
  return text === markdown.source ? markdown.sourceLines : text.split('\n');
}

/** The numbers, from 1, of the lines that pass the test. */
export function numbersOfLines(lines: readonly string[], test: (text: string, line: number) => boolean): number[] {
  const numbers: number[] = [];
  lines.forEach((text, index) => {
    if (test(text, index + 1)) numbers.push(index + 1);
  });
  return numbers;
}

/**
 * Those of these nodes and all below them that pass the test, in the order of the file. Inline markup is costly to parse,
 * so it is searched only where its paragraph or heading `isEntered`.
 */
export function findNodes(
  nodes: readonly Nodes[],
  test: (node: Nodes) => boolean,
  isEntered?: (block: Nodes) => boolean,
): Nodes[] {
  const found: Nodes[] = [];
  const pending = nodes.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (test(next)) found.push(next);
    if ((next.type === 'paragraph' || next.type === 'heading') && !isEntered?.(next)) continue;
    const children: readonly Nodes[] = 'children' in next ? next.children : [];
    for (let index = children.length - 1; index >= 0; index--) pending.push(children[index] as Nodes);
  }
  return found;
}

function onlyLineEnds(text: string): string {
  return text.replace(/[^\n]+/g, '');
}
