import type { Node } from '@vscode/tree-sitter-wasm';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

export const rust: Language = {
  grammars: { rust: /\.rs$/ },
  textNodes: ['string_content'],
  skips: /#\[(?:cfg_attr\([^\]]{0,200}, *)?ignore\b|#!?\[cfg\((?:all\(test, *)?(?:any\(\)|false|FALSE)\)/g,
  silencingComments: /^(?:LCOV_EXCL_\w+|grcov-excl-\w+)/,
  silencingCode: /#!?\[(?:allow|expect)\([\w:]+(?:,\s*(?!reason)[\w:]+)*/g,
  holdsCases: (): boolean => true,
  cases: (root: Node): CaseNode[] =>
    nodesOf(root, 'function_item').flatMap((whole) => {
      const body = whole.childForFieldName('body');
      return body !== null && hasTestAttribute(whole) ? { name: fieldText(whole, 'name'), whole, body } : [];
    }),
};

function hasTestAttribute(item: Node): boolean {
  for (
    let above = item.previousNamedSibling;
    above !== null && /attribute|comment/.test(above.type);
    above = above.previousNamedSibling
  ) {
    if (/^#\[(\w+::)*(test|rstest|test_case)\b/.test(above.text)) return true;
  }
  return false;
}
