import type { ListItem, Nodes } from 'mdast';
import { ANY_BOX, isTick } from '../box.js';
import { type Markdown, type Section, type Span, sectionsOf, sourceOf, spanOf } from '../markdown.js';
import { toAscii } from '../tasks/ids.js';

export interface Item extends Span {
  id: string;
  done: boolean;
  node: ListItem;
}

export const JAPANESE_TASKS_HEADING = 'タスクリスト';

/** `**1-1**:` or `**1-1:**`. */
export const ID_LABEL = /^(?:\*\*|__)\s*([^\s*:：]+?)\s*(?:[:：]\s*)?(?:\*\*|__)\s*[:：]?\s*/;

const found = new WeakMap<Markdown, Item[]>();

export function taskSections(markdown: Markdown): Section[] {
  return sectionsOf(markdown).filter(({ name }) => name === 'tasks' || name === JAPANESE_TASKS_HEADING);
}

export function findTaskItems(markdown: Markdown): Item[] {
  const items =
    found.get(markdown) ?? taskSections(markdown).flatMap((section) => outermostItems(markdown, section.nodes));
  found.set(markdown, items);
  return items;
}

/** The list items with a box and an id that lie in no other such item. */
export function outermostItems(markdown: Markdown, nodes: readonly Nodes[], items: Item[] = []): Item[] {
  for (const node of nodes) {
    const item = node.type === 'listItem' ? readItem(markdown, node) : null;
    if (item !== null) items.push(item);
    else if (node.type === 'list' || node.type === 'listItem') outermostItems(markdown, node.children, items);
  }
  return items;
}

function readItem(markdown: Markdown, node: ListItem): Item | null {
  const [paragraph] = node.children;
  if (paragraph?.type !== 'paragraph') return null;
  const text = sourceOf(markdown, paragraph);
  const box = ANY_BOX.exec(text);
  // These two may mean under way or called off, and are warned of.
  if (box?.index !== 0 || /[~-]/.test(box[1] ?? '')) return null;
  const [label = '', written = ''] = ID_LABEL.exec(text.slice(box[0].length).trimStart()) ?? [];
  const id = toAscii(written);
  // Without a digit or a colon, bold text is only emphasis.
  if (!/^[!-~]+$/.test(id) || !/[\d:]/.test(toAscii(label))) return null;
  return { id, done: isTick(box[1] ?? ''), node, first: spanOf(paragraph).first, last: spanOf(node).last };
}
