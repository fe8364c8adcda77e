import type { Node } from '@vscode/tree-sitter-wasm';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

export const ruby: Language = {
  grammars: { ruby: /\.(rb|rake)$/ },
  textNodes: ['string_content', 'heredoc_content'],
  skips:
    /(?<=^[ \t]{0,80}(?:RSpec\.)?|\{ )(?:x(?:it|describe|context|specify|example|scenario|feature)|f(?:it|describe|context)|skip|pending|omit)(?=[ \t]*$|\(|[ \t]+(?:["'A-Z}]|if\b|unless\b|do\b))|(?<=^[ \t]{0,80}(?:RSpec\.)?(?:it|describe|context|specify|scenario)\b.{0,200}, )(?:(?:skip|pending|focus):|:(?:skip|pending|focus)\b)/gm,
  silencingComments: /^(?:(?:rubocop|standard):(?:disable|todo) [\w/]+(?:, *[\w/]+)*|:nocov:|typed: ignore)/,
  functionNodes: ['method', 'singleton_method'],
  placeholder: /^raise +['"](?:not (?:yet )?implemented|todo)/i,
  testProbe: /\bdefined\?[ (]+(?:RSpec|Minitest)\b|\bRails\.env\.test\?/,
  cases: (root: Node): CaseNode[] =>
    nodesOf(root, 'call', 'method').flatMap((whole) => {
      if (whole.type === 'method') {
        const name = fieldText(whole, 'name');
        return name.startsWith('test_')
          ? { name, whole, body: whole.childForFieldName('body') ?? whole.lastChild ?? whole }
          : [];
      }
      const block = whole.childForFieldName('block');
      if (block === null || !/^[xf]?(it|specify|example|scenario|test)$/.test(fieldText(whole, 'method'))) return [];
      const name =
        whole.childForFieldName('arguments')?.firstNamedChild?.text.replace(/^['"]|['"]$/g, '') ?? block.text;
      return { name, whole, body: block.childForFieldName('body') ?? block };
    }),
};
