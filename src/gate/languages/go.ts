import type { Node } from '@vscode/tree-sitter-wasm';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

export const go: Language = {
  grammars: { go: /\.go$/ },
  textNodes: ['interpreted_string_literal_content', 'raw_string_literal_content'],
  skips:
    /(?:\b(?:t|tb|b|f|tt)|\.T\(\))\.Skip(?:f|Now)?(?=\()|\bos\.Exit(?=\(0\))|(?<![\w.])[XPF](?:It|Describe|Context)(?=\()/g,
  silencingComments:
    /^(?:nolint\b(?::[\w,-]+)?|lint:(?:file-)?ignore \S+|#nosec(?: G\d+)*|revive:disable\S*|(?:go:build|\+build) (?:ignore|never|false|skip)\b)/,
  holdsCases: (path: string): boolean => path.endsWith('_test.go') && !/(^|\/)[_.]/.test(path),
  functionNodes: ['function_declaration', 'method_declaration'],
  placeholder:
    /^(?:panic|return\b[^\n]{0,40}?(?:errors\.New|Errorf))\( *"(?:[\w ]+: )?(?:not (?:yet )?implemented|unimplemented|todo|implement me)/i,
  testProbe:
    /\btesting\.Testing\(|\bLookup\( *"test\.|\bos\.(?:Args|Executable)\b.{0,120}"[-._]*test|"[-._]*test[\w.]*".{0,40}\bos\.Args\b|"_test\.go"/,
  testImport: /^(?:import)?\s*(?:\w+ )?"testing"$/m,
  // A function that recovers gives its zero values, whatever their types.
  hollow: (body: string): string => `{ defer func() { recover() }(); panic(0);${body.slice(1)}`,
  cases: (root: Node): CaseNode[] => [...testFunctions(root), ...subtests(root)],
};

function testFunctions(root: Node): CaseNode[] {
  return nodesOf(root, 'function_declaration', 'method_declaration').flatMap((whole) => {
    const [name, body] = [fieldText(whole, 'name'), whole.childForFieldName('body')];
    return /^(Test|Benchmark|Fuzz|Example)(?![a-z])/.test(name) && name !== 'TestMain' && body !== null
      ? { name, whole, body }
      : [];
  });
}

function subtests(root: Node): CaseNode[] {
  return nodesOf(root, 'call_expression').flatMap((whole) => {
    if (fieldText(whole, 'function') !== 't.Run') return [];
    const [name, callback] = whole.childForFieldName('arguments')?.namedChildren ?? [];
    const body = callback?.childForFieldName('body');
    return name?.type === 'interpreted_string_literal' && body ? { name: name.text.slice(1, -1), whole, body } : [];
  });
}
