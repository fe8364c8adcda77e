import type { Nodes } from 'mdast';
import { findNodes, type Markdown, type Span, sourceOf, spanOf } from '../markdown.js';
import type { Notes } from './notes.js';

const FENCE = /^(?:`{3,}|~{3,})/;
const ANY_FENCE = /```|~~~/;
/** Text may spell one with escapes or entities. */
const MAY_OPEN_COMMENT = /<[!\\]|&#?\w+;/;

/** A fence or comment left open swallows the tasks after it. */
export function warnOfOpenBlocks(markdown: Markdown, notes: Notes): void {
  if (!ANY_FENCE.test(markdown.source) && !MAY_OPEN_COMMENT.test(markdown.source)) return;
  const mayOpenComment = (block: Nodes): boolean => MAY_OPEN_COMMENT.test(sourceOf(markdown, block));
  for (const node of findNodes(markdown.tree.children, (each) => 'value' in each, mayOpenComment)) {
    const { first } = spanOf(node);
    if (node.type === 'code' && isOpenFence(sourceOf(markdown, node), node.value)) {
      notes.warn(first, 'This code fence is not closed, so what follows is read as code.', 'Add the closing fence.');
    }
    if ((node.type === 'html' || node.type === 'text') && hasOpenComment(node.value)) {
      const fix = 'Close it with -->. A comment around tasks must open at the start of a line.';
      notes.warn(first, 'This comment is not closed within its block.', fix);
    }
  }
}

export function fencesOf(markdown: Markdown): Span[] {
  if (!ANY_FENCE.test(markdown.source)) return [];
  return findNodes(markdown.tree.children, (node) => node.type === 'code' && FENCE.test(sourceOf(markdown, node))).map(
    spanOf,
  );
}

function isOpenFence(source: string, code: string): boolean {
  const fence = FENCE.exec(source)?.[0];
  if (!fence) return false;
  const lastLine = source.split('\n').slice(1).at(-1) ?? '';
  const isClosed = new RegExp(`^[\\s>]*${fence}+\\s*$`).test(lastLine);
  // Another opening fence inside means that this block was ended by the next one's closing fence.
  return !isClosed || new RegExp(`^ *${fence}\\w`, 'm').test(code);
}

function hasOpenComment(text: string): boolean {
  return text.lastIndexOf('<!--') > text.lastIndexOf('-->');
}
