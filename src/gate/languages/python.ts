import type { Node } from '@vscode/tree-sitter-wasm';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

export const python: Language = {
  grammars: { python: /\.pyi?$/ },
  textNodes: ['string_content'],
  skips:
    /\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip|exit)\b|(?:\bunittest\.|@)(?:skip|skipIf|skipUnless|expectedFailure)\b|\.skipTest\b|\braise (?:unittest\.)?SkipTest\b|\b__test__ *= *False/g,
  silencingComments:
    /(?:^|#\s*)(?:(?:(?:flake8|ruff): *)?noqa(?:: *[A-Z]+\d+(?:[, ]+[A-Z]+\d+)*)?|(?:type|pyright|ty): *ignore(?:\[[^\]]*\])?|pylint: *(?:disable(?:-next)? *= *[\w-]+(?:, *[\w-]+)*|skip-file)|mypy: *(?:ignore-errors|disable-error-code\S*)|pragma: *no cover|nosec(?: B\d+)*)/,
  cases: (root: Node): CaseNode[] =>
    nodesOf(root, 'function_definition').flatMap((definition) => {
      const whole = definition.parent?.type === 'decorated_definition' ? definition.parent : definition;
      const [name, body] = [fieldText(definition, 'name'), definition.childForFieldName('body')];
      return name.startsWith('test') && body !== null && isCollected(whole) ? { name, whole, body } : [];
    }),
};

/** At the top of the module, or in a class that pytest or unittest would find. */
function isCollected(definition: Node): boolean {
  const owner = definition.parent?.parent;
  if (definition.parent?.type === 'module') return true;
  return (
    owner?.type === 'class_definition' &&
    (/Test|Mixin/.test(fieldText(owner, 'name')) || fieldText(owner, 'superclasses') !== '')
  );
}
