import type { Node } from 'commonmark';
import { contentOf } from './parser.js';

/** The kinds of HTML that run on past blank lines, other than a comment that is closed. */
const MAY_BE_OPEN_HTML = /^\s*<(?:!--(?!-?>|.*-->)|!(?!--)|\?|(?:script|pre|textarea|style)\b)/is;

const ODD_SPACE = /[^\S \t\n]/;
const ODD_SPACE_AT_EDGE = /[^\S \t\n][ \t#]*$|^[ \t>#\d.)*+-]*[^\S \t\n]/m;
const TAG_ON_ITS_OWN_LINE = /\n<\/?[a-z][^\n]*>[ \t]*\n/i;

/** Whether the text has one of the rare forms that mdast's parser reads in a way of its own. */
export function hasDispute(text: string, document: Node): boolean {
  // commonmark.js trims any kind of space from a paragraph, and mdast's parser only the plain ones.
  return (ODD_SPACE.test(text) && ODD_SPACE_AT_EDGE.test(text)) || hasDisputedBlock(document);
}

function hasDisputedBlock(parent: Node): boolean {
  for (let node = parent.firstChild; node !== null; node = node.next) {
    if (isDisputed(node, parent.type !== 'document') || hasDisputedBlock(node)) return true;
  }
  return false;
}

/** Whether this fence or HTML may lack its end. */
export function mayBeOpen(node: Node): boolean {
  if (node.type === 'html_block') return MAY_BE_OPEN_HTML.test(node.literal ?? '');
  if (node.type !== 'code_block' || node.info === null) return false;
  // No line is left for the closing fence.
  return (node.literal ?? '').split('\n').length > node.sourcepos[1][0] - node.sourcepos[0][0];
}

function isDisputed(node: Node, isNested: boolean): boolean {
  // After indented code, or within the first line of an item that follows text, mdast's parser starts only some lists.
  if (node.type === 'list') {
    const { prev, parent } = node;
    if (prev === null) return parent?.type === 'item' && parent.sourcepos[0][0] === node.sourcepos[0][0];
    return prev.type === 'code_block' && prev.info === null;
  }
  // mdast's parser ends a list or quote at an unindented tag, and gives the next line's marker to a block left open in one.
  return isNested && (node.type === 'paragraph' ? TAG_ON_ITS_OWN_LINE.test(contentOf(node)) : mayBeOpen(node));
}
