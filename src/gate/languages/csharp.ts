import type { Node } from '@vscode/tree-sitter-wasm';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

const TEST_ATTRIBUTE = /[[,]\s*(?:\w*Fact|\w*Theory|Test|TestCase\w*|\w*TestMethod)\b/;

export const csharp: Language = {
  grammars: { 'c-sharp': /\.cs$/ },
  textNodes: ['string_literal_content', 'string_content', 'raw_string_content', 'verbatim_string_literal'],
  skips:
    /(?<=[(,]\s{0,40})(?:Skip|Ignore)(?=\s*=[^=>])|(?<=[[,]\s{0,40})(?:Ignore|Explicit)(?=[\](,])|\bAssert\.(?:Ignore|Inconclusive|Pass|Skip\w*)(?=\()|^\s*#if false\b/gm,
  silencingComments: /^(?:NOSONAR|ReSharper disable\b[\w ,.]*)/,
  silencingCode:
    /#pragma warning disable\b[\w ,]*|#nullable disable\b|\b(?:SuppressMessage|ExcludeFromCodeCoverage)\b/g,
  functionNodes: ['method_declaration'],
  placeholder: /^throw new (?:System\.)?NotImplementedException\b/,
  testProbe:
    /\b(?:GetAssemblies|StackTrace|ProcessName|FriendlyName)\b.{0,160}"[^"\n]*(?:xunit|nunit|testhost|mstest|TestPlatform)/i,
  testImport: /^using (?:Xunit|NUnit|Moq|Microsoft\.VisualStudio\.TestTools)\b/m,
  cases: (root: Node): CaseNode[] =>
    nodesOf(root, 'method_declaration').flatMap((whole) => {
      const body = whole.childForFieldName('body');
      const isTest = whole.namedChildren.some(
        (child) => child?.type === 'attribute_list' && TEST_ATTRIBUTE.test(child.text),
      );
      return isTest && body !== null ? { name: fieldText(whole, 'name'), whole, body } : [];
    }),
};
