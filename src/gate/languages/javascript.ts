import type { Node } from '@vscode/tree-sitter-wasm';
import type { CaseNode, Language } from './language.js';
import { fieldText, nodesOf } from './syntax.js';

const RUNNER = '(?:it|test|describe|suite|context|specify)';
const CASE_CALL =
  /^(?:t\.|Deno\.)?[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|each|for|concurrent|serial|fails|failing|fixme|skipIf|runIf))*(?:$|[(`])/;

/** JavaScript and TypeScript. */
export const javascript: Language = {
  grammars: { typescript: /\.[cm]?ts$/, tsx: /\.([cm]?js|[jt]sx)$/ },
  textNodes: ['string_fragment', 'regex_pattern', 'jsx_text'],
  skips: new RegExp(
    [
      String.raw`(?<![\w$.])${RUNNER}(?:\s*\.\s*\w+){0,2}\s*\.\s*(?:skip|only|todo|skipIf|runIf|fails|failing|fixme|fail)\b`,
      String.raw`(?<![\w$.])${RUNNER}\[['"]`,
      String.raw`(?<![\w$.])(?:xit|xtest|xdescribe|xspecify|xcontext|fit|fdescribe)(?=\(\s*['"\x60]|\.each)`,
      String.raw`\b(?:this|t|ctx|context)\.(?:skip|todo)(?=\()`,
      String.raw`(?<=['"\x60],\s{0,80}\{[^{}]{0,80})\b(?:skip|todo|only)(?=\s*:(?!\s*false))(?=[^{}]{0,200}\}\s*,\s*(?:async|function|\(|\w+\s*=>))`,
      String.raw`(?:\bif\s*\((?:false|0)\)\s*\{?|\b(?:false|0)\s*&&)(?=\s*${RUNNER}\b)`,
      String.raw`^process\.exit(?=\(0?\))`,
    ].join('|'),
    'gm',
  ),
  silencingComments:
    /^(?:(?:eslint|oxlint|tslint)[-:]disable(?:-next-line|-line)?(?: +[\w@/-]*\w(?:, *[\w@/-]+)*(?=\s+--|\s*$))?|eslint [\w@/-]+: *"?(?:off|0)"?|@ts-(?:ignore|nocheck|expect-error)|biome-ignore(?:-all|-start)? [\w/]+(?:\([^)]*\))?|deno-lint-ignore[\w -]*|(?:istanbul|c8|v8) ignore \w+|node:coverage (?:ignore next|disable))/,
  functionNodes: [
    'function_declaration',
    'function_expression',
    'generator_function_declaration',
    'method_definition',
    'arrow_function',
  ],
  placeholder:
    /^throw\b[^;]{0,40}?(?:not (?:yet )?implemented|unimplemented|NotImplemented|todo|implement me|\bstub\b)/i,
  testProbe:
    /\b(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|npm_lifecycle_\w+|__vitest_\w+)\b|\b(?:NODE_ENV|MODE)['"\]]* *[!=]==? *['"`]test|\btypeof +(?:global(?:This)?\.)?(?:jest|vi|describe|it|test|expect)\b|\bglobal(?:This)?\.(?:jest|vi|describe|it|test|expect)\b|\b(?:[aA]rgv|\.stack)\b.{0,120}(?:jest|vitest|mocha|[-./'"]test\b|\.spec\b)|\b(?:assert|strict|expect)['")]*(?:\.\w+|\[\w+\]) *=[^=>]|\bObject\.is *=[^=]/,
  testImport: /(?:\bfrom|\brequire\(|\bimport\(?) *['"](?:node:test|vitest|@jest\/globals|chai|sinon|expect)['"]/,
  hollow: (): string => '{}',
  cases: (root: Node): CaseNode[] =>
    nodesOf(root, 'call_expression').flatMap((call) => {
      if (!CASE_CALL.test(fieldText(call, 'function').slice(0, 80))) return [];
      const [name, ...rest] =
        call.childForFieldName('arguments')?.namedChildren.filter((node) => node?.type !== 'comment') ?? [];
      const callback = rest.findLast((node) => node !== null && !['object', 'number'].includes(node.type));
      if (!name || !callback) return [];
      return {
        name: name.text.replace(/^['"`]|['"`]$/g, ''),
        whole: call,
        body: callback.childForFieldName('body') ?? callback,
      };
    }),
};
