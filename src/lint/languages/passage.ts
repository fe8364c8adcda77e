import type { Node } from '@vscode/tree-sitter-wasm';
import { blanked, checkStyle, hasJapanese, type Violation } from '../style.js';

/** Text that is meant for people, with the line on which it starts. */
export interface Passage {
  line: number;
  text: string;
  backticks: 'code' | 'text';
}

export function checkJapaneseLines({ line, text, backticks }: Passage): Violation[] {
  return text
    .split('\n')
    .flatMap((each, index) => (hasJapanese(each) ? checkStyle(each, line + index, backticks) : []));
}

export function commentPassage(node: Node): Passage {
  return { line: lineOf(node), text: node.text, backticks: 'code' };
}

/** A node's text, in which the `holes` below it are blanks. */
export function literalPassage(node: Node, holes: readonly Node[]): Passage {
  let text = node.text;
  for (const hole of holes) {
    const [start, end] = [hole.startIndex - node.startIndex, hole.endIndex - node.startIndex];
    text = text.slice(0, start) + blanked(text.slice(start, end)) + text.slice(end);
  }
  return { line: lineOf(node), text, backticks: 'text' };
}

/** The opening quote would keep a number from leading its line. */
export function unquoted(passage: Passage): Passage {
  return { ...passage, text: passage.text.replace(/^\$?["'`]/, '') };
}

export function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}
