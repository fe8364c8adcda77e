import { SaxesParser } from 'saxes';
import { z } from 'zod';
import { swallow } from '../../support/debug.js';
import { parseJson } from '../../support/json.js';
import { type Ledger, type TestResult, testResultSchema } from './ledger.js';

/** How each kind of results file is read, by its extension. What does not parse gives no tests. */
export const FORMATS: Record<string, (text: string) => Ledger> = {
  lines: readLines,
  jest: readJest,
  xml: readJunit,
  tap: readTap,
  go: readGo,
  libtest: readLibtest,
};

/** What pilot's own hooks write. */
function readLines(text: string): Ledger {
  return text.split('\n').flatMap((line) => testResultSchema.safeParse(parseJson(line)).data ?? []);
}

const jestSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      assertionResults: z.array(
        z.object({ ancestorTitles: z.array(z.string()), title: z.string(), status: z.string() }),
      ),
    }),
  ),
});

/** Vitest writes the same. */
function readJest(text: string): Ledger {
  return (jestSchema.safeParse(parseJson(text)).data?.testResults ?? []).flatMap(({ name: suite, assertionResults }) =>
    assertionResults
      .filter(({ status }) => status === 'passed' || status === 'failed')
      .map(({ ancestorTitles, title, status }) => ({
        suite,
        name: [...ancestorTitles.filter(Boolean), title].join(' > '),
        passed: status === 'passed',
      })),
  );
}

function readJunit(text: string): Ledger {
  const tests: Ledger = [];
  let current: TestResult | null = null;
  const parser = new SaxesParser();
  // Runners put control characters from a test's output into their XML.
  parser.on('error', swallow);
  parser.on('opentag', ({ name, attributes }) => {
    if (name === 'testcase') current = { suite: attributes.classname ?? '', name: attributes.name ?? '', passed: true };
    if (name === 'skipped') current = null;
    if (current !== null && (name === 'failure' || name === 'error')) current.passed = false;
  });
  parser.on('closetag', ({ name }) => {
    if (name === 'testcase' && current !== null) tests.push(current);
    if (name === 'testcase') current = null;
  });
  if (text.includes('<testsuite')) parser.write(text).close();
  return tests;
}

/** A line that starts with "ok" is a test only in a stream that has a version or a plan. */
export function readTap(text: string): Ledger {
  if (!/^(?:TAP version \d+|1\.\.\d+)\s*$/m.test(text)) return [];
  return [...text.matchAll(/^ *(not )?ok +\d+ *(?:- )?(.*)$/gm)]
    .filter(([, , name = '']) => !/(?<!\\)# *(?:skip|todo)/i.test(name))
    .map(([line, not, name = '']) => ({
      suite: '',
      name: name.replace(/ # time=.*/, '').trim() || line,
      passed: !not,
    }));
}

/** Rustdoc starts its examples past any runner, so they show only in the command's output. */
export function readDocTests(text: string): Ledger {
  return [...text.matchAll(/^test (\S+\.rs) - (.*?) ?\(line \d+\).* \.\.\. (ok|FAILED)$/gm)].map(
    ([, suite = '', name = '', verdict]) => ({
      suite,
      name: `example of ${name || 'the crate'}`,
      passed: verdict === 'ok',
    }),
  );
}

/** The first two lines of these copies are the folder and the binary. */
function readGo(text: string): Ledger {
  const [suite = ''] = text.split('\n', 1);
  return [...text.matchAll(/--- (PASS|FAIL): (\S+) \(/g)].map(([, verdict, name = '']) => ({
    suite,
    name,
    passed: verdict === 'PASS',
  }));
}

/** With `--nocapture` a test's own output comes between its name and its verdict, so failures are read from the list. */
function readLibtest(text: string): Ledger {
  const suite = (text.split('\n', 2)[1] ?? '').replace(/-[0-9a-f]{16}$/, '');
  const failed = new Set(
    text
      .split(/^failures:$/m)
      .slice(1)
      .at(-1)
      ?.match(/(?<=^ {4})\S+$/gm),
  );
  return [...text.matchAll(/^test (\S+)(?: - should panic)? \.\.\. (.*)$/gm)]
    .filter(([, , verdict = '']) => !verdict.startsWith('ignored'))
    .map(([, name = '', verdict]) => ({ suite, name, passed: verdict !== 'FAILED' && !failed.has(name) }));
}
