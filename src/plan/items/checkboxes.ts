import type { ListItem, Nodes } from 'mdast';
import { ANY_BOX, isTick } from '../box.js';
import type { Field } from '../fields/labels.js';
import { isProseCheck } from '../fields/task-fields.js';
import { headingText, type Markdown, type Span, sourceOf, spanOf } from '../markdown.js';
import { entriesOf } from './entries.js';
import { isStruck } from './status.js';

interface HeadingAbove {
  depth: number;
  text: string;
  line: number;
}

export interface Checkbox extends Span {
  mark: string;
  done: boolean;
  /** It has a star straight after the box. */
  isStarred: boolean;
  /** What follows the box, on one line. */
  text: string;
  /** The bullets below it at any depth, fields aside. */
  details: string[];
  fields: Field[];
  /** The outermost first. */
  headings: HeadingAbove[];
  children: Checkbox[];
}

const LEADING_BOX = new RegExp(`^${ANY_BOX.source}(\\*(?!\\*))?(?![(:])`);
const found = new WeakMap<Markdown, Checkbox[]>();

/** The checkboxes that lie in no other one. */
export function checkboxesOf(markdown: Markdown): Checkbox[] {
  const known = found.get(markdown);
  if (known) return known;
  const boxes: Checkbox[] = [];
  let headings: HeadingAbove[] = [];
  for (const node of markdown.tree.children) {
    if (node.type === 'heading') {
      const heading = { depth: node.depth, text: headingText(node), line: spanOf(node).first };
      headings = headings.filter(({ depth }) => depth < node.depth).concat(heading);
    } else collectBoxes(markdown, node, headings, boxes);
  }
  found.set(markdown, boxes);
  return boxes;
}

/** Every checkbox at any depth, in the order of the file. */
export function allCheckboxesOf(markdown: Markdown): Checkbox[] {
  return checkboxesOf(markdown).flatMap(withNested);
}

/** The box and all below it, in the order of the file. */
export function withNested(box: Checkbox): Checkbox[] {
  return box.children.length === 0 ? [box] : [box, ...box.children.flatMap(withNested)];
}

/** Open, and not struck through. */
export function isPending({ done, text }: Checkbox): boolean {
  return !done && !isStruck(text);
}

function collectBoxes(markdown: Markdown, node: Nodes, headings: HeadingAbove[], boxes: Checkbox[]): void {
  if (node.type !== 'list' && node.type !== 'listItem') return;
  const box = node.type === 'listItem' ? readBox(markdown, node, headings) : null;
  if (box !== null) boxes.push(box);
  for (const child of node.children) collectBoxes(markdown, child, headings, box?.children ?? boxes);
}

function readBox(markdown: Markdown, node: ListItem, headings: HeadingAbove[]): Checkbox | null {
  const [paragraph] = node.children;
  const [box, mark = '', star] =
    (paragraph?.type === 'paragraph' && LEADING_BOX.exec(sourceOf(markdown, paragraph))) || [];
  if (paragraph === undefined || box === undefined) return null;
  const [own, ...entries] = entriesOf(markdown, node);
  return {
    first: spanOf(paragraph).first,
    last: spanOf(node).last,
    mark,
    done: isTick(mark),
    isStarred: star !== undefined,
    text: (own?.value ?? '').replace(LEADING_BOX, '').trim(),
    details: entries.filter((entry) => entry.name === 'text' || isProseCheck(entry)).map(({ value }) => value),
    fields: entries.filter((entry) => entry.name !== 'text'),
    headings,
    children: [],
  };
}
