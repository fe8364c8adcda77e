import type { Node } from '@vscode/tree-sitter-wasm';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

export const php: Language = {
  grammars: { php: /\.php$/ },
  textNodes: ['string_content', 'nowdoc_string'],
  skips:
    /\bmarkTest(?:Skipped|Incomplete)\b|(?<=\)\s{0,80})->(?:skip|todo|only)(?=\()|#\[(?:Requires\w+|DoesNotPerformAssertions)\b|\bexpectNotToPerformAssertions\b/g,
  silencingComments:
    /^(?:@phpstan-ignore\S*|@psalm-suppress \w+|phpcs:(?:ignore(?:File)?|disable)\b|@codeCoverageIgnore\w*|@SuppressWarnings\S*)/,
  functionNodes: ['function_definition', 'method_declaration'],
  placeholder: /^throw new [\w\\]+\( *['"](?:not (?:yet )?implemented|unimplemented|todo)/i,
  testProbe:
    /\bPHPUNIT_\w+|\brunningUnitTests\(|\bclass_exists\(.{0,10}PHPUnit|\b(?:argv|debug_backtrace)\b.{0,120}phpunit/i,
  testImport: /^use (?:PHPUnit|Mockery)\b/m,
  hollow: (): string => '{}',
  cases: (root: Node): CaseNode[] => [...phpunit(root), ...pest(root)],
};

function phpunit(root: Node): CaseNode[] {
  return nodesOf(root, 'method_declaration').flatMap((whole) => {
    const [name, body] = [fieldText(whole, 'name'), whole.childForFieldName('body')];
    const isMarked =
      /\bTest\b/.test(fieldText(whole, 'attributes')) ||
      /^\/\*\*[\s\S]*@test\b/.test(whole.previousNamedSibling?.text ?? '');
    return body !== null && (name.startsWith('test') || isMarked) ? { name, whole, body } : [];
  });
}

function pest(root: Node): CaseNode[] {
  return nodesOf(root, 'function_call_expression').flatMap((whole) => {
    const [name, callback] = whole.childForFieldName('arguments')?.namedChildren ?? [];
    const body = callback?.firstNamedChild?.childForFieldName('body');
    return /^(?:it|test)$/.test(fieldText(whole, 'function')) && name && body
      ? { name: name.text.slice(1, -1), whole, body }
      : [];
  });
}
