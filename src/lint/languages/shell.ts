import type { Node } from '@vscode/tree-sitter-wasm';
import { nodesOf } from '../../gate/languages/syntax.js';
import type { Violation } from '../style.js';
import { checkJapaneseLines, commentPassage, literalPassage, type Passage, unquoted } from './passage.js';

const LITERALS = ['string', 'raw_string', 'ansi_c_string', 'word', 'heredoc_body'];
const HOLES = ['simple_expansion', 'expansion', 'arithmetic_expansion', 'command_substitution', 'process_substitution'];
const OPTION = /^--?[^-\s]/;

export function checkShell(root: Node): Violation[] {
  const literals = nodesOf(root, ...LITERALS)
    .filter((node) => !namesCommand(node))
    .map((node) => literalPassage(node, nodesOf(node, ...HOLES)))
    .map(unquoted);
  return [
    ...nodesOf(root, 'comment').map(commentPassage),
    ...literals,
    ...nodesOf(root, 'command').map(argumentsPassage),
  ].flatMap(checkJapaneseLines);
}

function namesCommand({ parent }: Node): boolean {
  const whole = parent?.type === 'concatenation' ? parent.parent : parent;
  return whole?.type === 'command_name' || whole?.type === 'function_definition';
}

/** `echo` prints its words as one text, so the spaces between them count. */
function argumentsPassage(command: Node): Passage {
  const isText = (child: Node, index: number): boolean =>
    command.fieldNameForChild(index) === 'argument' && !OPTION.test(child.text);
  const others = command.children.flatMap((child, index) => (child === null || isText(child, index) ? [] : child));
  return literalPassage(command, [...others, ...nodesOf(command, ...HOLES)]);
}
