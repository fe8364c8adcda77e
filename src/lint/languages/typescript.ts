import type { Node } from '@vscode/tree-sitter-wasm';
import { nodesOf } from '../../gate/languages/syntax.js';
import type { Violation } from '../style.js';
import { checkJapaneseLines, commentPassage, literalPassage, unquoted } from './passage.js';

const LITERALS = ['string', 'template_string', 'template_literal_type'];
const HOLES = ['escape_sequence', 'template_substitution', 'template_type'];

export function checkTypeScript(root: Node): Violation[] {
  const literals = nodesOf(root, ...LITERALS).map((node) => unquoted(literalPassage(node, nodesOf(node, ...HOLES))));
  return [...nodesOf(root, 'comment').map(commentPassage), ...literals].flatMap(checkJapaneseLines);
}
