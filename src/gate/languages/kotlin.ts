import type { Node } from '@vscode/tree-sitter-wasm';
import { java } from './java.js';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

export const kotlin: Language = {
  grammars: { kotlin: /\.kt$/ },
  textNodes: ['string_content'],
  skips: new RegExp(String.raw`${java.skips.source}|\bx(?:test|it|should|describe|context)(?=\()`, 'g'),
  silencingComments: /^(?:NOSONAR|ktlint-disable\b[\w ,:-]*|spotless:off)/,
  silencingCode: /@(?:file:)?Suppress(?:Lint|Warnings)?\b/g,
  isCustomary: (_path: string, line: string): boolean => /@Suppress\("(?:UNCHECKED_CAST|DEPRECATION)"\)/.test(line),
  functionNodes: ['function_declaration'],
  placeholder: /^(?:return )?TODO\(|^throw NotImplementedError/,
  testProbe: java.testProbe,
  testImport: /^import (?:org\.junit|kotlin\.test|io\.(?:kotest|mockk))\b/m,
  cases: (root: Node): CaseNode[] => [...annotated(root), ...kotest(root)],
};

function annotated(root: Node): CaseNode[] {
  return nodesOf(root, 'function_declaration').flatMap((whole) => {
    const body = whole.lastNamedChild;
    const isTest =
      whole.firstNamedChild?.type === 'modifiers' &&
      /@(?:[\w.]+\.)?\w*Test(?:Factory)?\b/.test(whole.firstNamedChild.text);
    return isTest && body?.type === 'function_body'
      ? { name: fieldText(whole, 'name').replaceAll('`', ''), whole, body }
      : [];
  });
}

/** As in `"adds" { }` and `test("adds") { }`. */
function kotest(root: Node): CaseNode[] {
  return nodesOf(root, 'call_expression').flatMap((whole) => {
    const [, name] =
      /^(?:x?(?:test|it|should)\()?"([^"\n]*)"\)?$/.exec(whole.firstNamedChild?.text.slice(0, 300) ?? '') ?? [];
    const body = whole.lastNamedChild;
    return name !== undefined && body?.type === 'annotated_lambda' ? { name, whole, body } : [];
  });
}
