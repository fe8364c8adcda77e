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
  functionNodes: ['function_item'],
  placeholder: /^(?:todo|unimplemented)!|^panic!\( *"(?:not (?:yet )?implemented|todo)/i,
  testProbe:
    /\bmacro_rules! *assert(?:_eq|_ne)?\b|\bcfg!\( *(?:not\( *)?test\b|#\[cfg\( *not\( *test\b|\b(?:RUST_TEST_\w+|CARGO_TARGET_TMPDIR)\b|\b(?:current_exe|thread::current)\(\).{0,120}"[^"\n]*(?:test|deps)/,
  hollow: (body: string, head: string): string => {
    const value = /-> *[\w:]*Result\b/.test(head) ? 'Ok(Default::default())' : 'Default::default()';
    return `{ if true { return ${value}; }${body.slice(1)}`;
  },
  docExamples: {
    pattern: /^ *\/\/[/!] ```.*\n(?: *\/\/[/!].*\n)*? *\/\/[/!] ```\n/gm,
    ownerAt: (text: string, offset: number): string => /^ *[^/#\s][^({\n]*/m.exec(text.slice(offset))?.[0] ?? '',
  },
  inlineTests: (root: Node): Node[] =>
    root.namedChildren.flatMap((item) => {
      const attributes = item?.type === 'mod_item' || item?.type === 'function_item' ? attributesOf(item) : [];
      return item && attributes.some(({ text }) => /^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*test\b)/.test(text))
        ? [...attributes, item]
        : [];
    }),
  cases: (root: Node): CaseNode[] =>
    nodesOf(root, 'function_item', 'macro_definition').flatMap((whole) => {
      // The tests that a macro writes cannot be parsed, so it stands for them.
      if (whole.type === 'macro_definition')
        return whole.text.includes('#[test]') ? { name: fieldText(whole, 'name'), whole, body: whole } : [];
      const body = whole.childForFieldName('body');
      return body !== null && hasTestAttribute(whole) ? { name: fieldText(whole, 'name'), whole, body } : [];
    }),
};

function hasTestAttribute(item: Node): boolean {
  return attributesOf(item).some(({ text }) => /^#\[(\w+::)*(test|rstest|test_case)\b/.test(text));
}

/** In the file's order, with the comments between them. */
function attributesOf(item: Node): Node[] {
  const above = item.previousNamedSibling;
  return above !== null && /^attribute|comment/.test(above.type) ? [...attributesOf(above), above] : [];
}
