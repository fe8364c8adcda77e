import type { Node } from '@vscode/tree-sitter-wasm';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

const TEST_ANNOTATION = /@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b/;

export const java: Language = {
  grammars: { java: /\.java$/ },
  textNodes: ['string_fragment', 'multiline_string_fragment'],
  skips:
    /@(?:[\w.]+\.)?(?:Disabled\w*|Enabled(?:If|On|For)\w*|Ignore)\b|\bassume(?:True|False|That|NotNull)(?=\()|\bAssumptions\.abort\b|\benabled *= *false\b|\bnew (?:Skip|TestAborted)Exception\b/g,
  silencingComments: /^(?:NOSONAR|NOPMD|CHECKSTYLE[:.]OFF\S*|spotless:off)/,
  silencingCode: /@Suppress(?:FB)?Warnings\b/g,
  // The compiler warns of casts and old APIs that cannot be written otherwise.
  isCustomary: (_path: string, line: string): boolean =>
    /@SuppressWarnings\(\{?(?: *"(?:unchecked|rawtypes|serial|deprecation|removal)",?)+ *\}?\)/.test(line),
  functionNodes: ['method_declaration'],
  placeholder:
    /^throw new (?:NotImplemented|\w+\( *"(?:not (?:yet )?(?:implemented|supported yet)|unimplemented|todo))/i,
  refusal: /^throw new UnsupportedOperationException\(/,
  testProbe:
    /"(?:org\.(?:junit|testng)|junit\.|surefire\.|org\.gradle\.test)|\b(?:getStackTrace|StackWalker|getClassName)\b.{0,160}"(?:[^"\n]*junit|Test)/,
  testImport: /^import (?:static )?org\.(?:junit|testng|mockito|assertj)\b/m,
  hollow: (body: string, head: string): string => {
    const [, type = ''] = /(\S+)\s+\w+\s*\(/.exec(head.replace(/@\w+(?:\([^)]*\))?/g, '')) ?? [];
    const value = { void: '', boolean: 'false' }[type] ?? (/^[a-z]+$/.test(type) ? '0' : 'null');
    return `{ if (true) return ${value};${body.slice(1)}`;
  },
  cases: (root: Node): CaseNode[] =>
    nodesOf(root, 'method_declaration').flatMap((whole) => {
      const [name, body] = [fieldText(whole, 'name'), whole.childForFieldName('body')];
      const modifiers = whole.firstNamedChild?.type === 'modifiers' ? whole.firstNamedChild.text : '';
      const isJunit3 =
        /^test[A-Z_]/.test(name) &&
        /\bTestCase\b/.test(whole.parent?.parent?.childForFieldName('superclass')?.text ?? '');
      return body !== null && (TEST_ANNOTATION.test(modifiers) || isJunit3) ? { name, whole, body } : [];
    }),
};
