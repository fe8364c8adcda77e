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
  functionNodes: ['function_definition'],
  placeholder: /^raise (?:NotImplemented|\w+\( *['"](?:not (?:yet )?implemented|todo))|^return NotImplementedError/i,
  testProbe:
    /['"]_?(?:pytest|unittest)['"].{0,40}\bsys\.modules|\bsys\.modules\b.{0,60}['"]_?(?:pytest|unittest)|\bPYTEST_\w+|_called_from_test|['"][^'"\n]{0,20}test[^'"\n]{0,20}['"].{0,80}(?:\bsys\.argv|\b(?:inspect|traceback)\.\w*stack|_getframe|\bco_(?:file)?name)|(?:\bsys\.argv|\b(?:inspect|traceback)\.\w*stack|_getframe|\bco_(?:file)?name).{0,120}['"][^'"\n]{0,20}test/,
  testImport: /^\s*(?:import|from) (?:_?pytest|unittest|mock)\b/m,
  hollow: (): string => 'pass',
  docExamples: {
    pattern: /^ *>>> .*\n(?: *(?!"{3}|'{3})\S.*\n)*/gm,
    ownerAt: (text: string, offset: number): string =>
      text
        .slice(0, offset)
        .match(/\b(?:def|class) \w+/g)
        ?.at(-1) ?? '',
  },
  // A package's `__init__.py` imports names in order to export them.
  isCustomary: (path: string, line: string): boolean =>
    /(^|\/)__init__\.pyi?$/.test(path) && /noqa:(?:[, ]*F40[13])+(?![, ]*[A-Z]+\d)/.test(line),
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
