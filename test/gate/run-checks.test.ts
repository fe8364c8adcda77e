import { describe, expect, it } from 'vitest';
import { checkHistory } from '../../src/gate/check-history.js';
import { baseDefinitionsOf } from '../../src/gate/definitions/changes.js';
import { append, BASE, check, type Edits, history, type Options, swap, TOKEN } from './repository.js';

const found = async (edits: Edits, options?: Options) => (await check(edits, options)).findings;
const weights = async (edits: Edits, options?: Options) =>
  (await found(edits, options)).map((each) => `${each.check} ${each.weight}`);
const SKIP = swap('test/cart.test.js', "it('counts", "it.skip('counts");

describe('protected areas', () => {
  const area = (rule: object) => ({ config: { protected: [{ name: 'db', ...rule }] } });
  const importing = (path: string) => swap('pay/pay.go', 'package pay\n', `package pay\n\nimport x "${path}"\n`);

  it.each<[string, object, Edits, boolean]>([
    ['a path', { paths: ['pay/**'] }, append('pay/pay.go', '\n'), true],
    ['a file moved out', { paths: ['lib/**'] }, { 'lib/order.rb': null, 'order.rb': BASE['lib/order.rb'] }, true],
    ['a removed line', { patterns: ['(?i)begintx'] }, swap('pay/pay.go', '\ttx := db.BeginTx()\n', ''), true],
    ['a line near a pattern', { patterns: ['BeginTx'] }, swap('pay/pay.go', 'return n', 'return n + 1'), false],
    [
      'a function that calls the name',
      { go_funcs_calling: ['BeginTx'] },
      swap('pay/pay.go', 'return n', 'return n + 1'),
      true,
    ],
    [
      'a generic call in a closure',
      { go_funcs_calling: ['Lock'] },
      append('pay/pay.go', 'var f = func() { go func() { x.Lock[int](1) }() }\n'),
      true,
    ],
    ['a file that does not parse', { go_funcs_calling: ['BeginTx'] }, append('pay/pay.go', 'func {{\n'), true],
    [
      'another function, naming it in a comment',
      { go_funcs_calling: ['BeginTx'] },
      swap('pay/pay.go', 'return -n', 'return -n // BeginTx()'),
      false,
    ],
    [
      'a new import inside the prefix',
      { go_import_prefix: 'example.com/shop' },
      importing('example.com/shop/web'),
      true,
    ],
    ['an import from outside it', { go_import_prefix: 'example.com/shop' }, importing('fmt'), false],
  ])('judges %s', async (_, rule, edits, stops) => {
    expect(await weights(edits, area(rule))).toEqual(stops ? ['protected_area stop'] : []);
  });

  it('only reports an area that is declared, or set to be reported', async () => {
    const edit = append('pay/pay.go', '\n');
    expect(await weights(edit, { ...area({ paths: ['pay/**'] }), task: 'Pay\n  - **Protected**: db' })).toEqual([
      'protected_area report',
    ]);
    expect(await weights(edit, area({ paths: ['pay/**'], on_undeclared: 'report' }))).toEqual([
      'protected_area report',
    ]);
  });
});

it.each<[Edits, string]>([
  [append('src/cart.js', '// eslint-disable-next-line no-eval -- the input is ours\n'), 'the input is ours'],
  [append('src/tax.ts', '// @ts-expect-error: the types lag\n'), 'the types lag'],
  [swap('test/cart.test.js', "  it('counts", "  // Needs a till.\n  it.skip('counts"), 'Needs a till.'],
  [
    swap('tests/test_stock.py', /^/, '@pytest.mark.skipif(\n    WINDOWS,\n    reason="no fork there",\n)\n'),
    'no fork there',
  ],
  [append('shop/stock.py', 'x = 1  # noqa: E501  # a long address\n'), 'a long address'],
  [swap('pay/pay_test.go', '\tif Charge', '\tt.Skip("needs a bank")\n\tif Charge'), 'needs a bank'],
  [swap('pay/pay.go', 'BeginTx()', 'BeginTx() //nolint:errcheck // it cannot fail'), 'it cannot fail'],
  [swap('spec/order_spec.rb', '    expect(Order', '    skip "no courier"\n    expect(Order'), 'no courier'],
  [swap('src/lib.rs', '#[test]', '#[test]\n    #[ignore = "too slow"]'), 'too slow'],
])('takes the reason beside a marker as its justification (%#)', async (edits, justification) => {
  expect(await found(edits)).toMatchObject([{ check: 'suppression', weight: 'review', justification }]);
});

it('follows [gate.policy], but always stops for suppress_patterns', async () => {
  const policy = { suppression: 'report' };
  expect(await weights(SKIP, { config: { gate: { policy } } })).toEqual(['suppression report']);
  expect(await weights(SKIP, { config: { gate: { policy, suppress_patterns: ['\\.skip\\('] } } })).toContain(
    'suppression stop',
  );
});

it('keeps an id when lines shift, and changes it with the content', async () => {
  const [text] = Object.values(SKIP);
  const [first, shifted, other] = await Promise.all(
    [text, `\n\n${text}`, text.replace("it('halves", "it.skip('halves")].map((each) =>
      found({ 'test/cart.test.js': each }),
    ),
  );
  expect(shifted[0].id).toBe(first[0].id);
  expect(other[0].id).not.toBe(first[0].id);
});

it("finds pilot's own keys, and shows no secret in any finding", async () => {
  const findings = await found(append('src/cart.js', `use('${TOKEN}', 'our-own-key'); // eslint-disable-line\n`), {
    secrets: ['our-own-key'],
  });
  expect(findings.map(({ weight }) => weight)).toEqual(['review', 'rework', 'rework']);
  expect(JSON.stringify(findings)).not.toMatch(/ghp_|our-own-key/);
});

it('keeps nothing in memory of a scan for secrets', async () => {
  expect(await weights(append('src/cart.js', `use('${TOKEN}');\n`))).toEqual(['secret rework']);
  expect(performance.getEntriesByType('mark')).toEqual([]);
});

it('reports size against the estimate, tests and generated files aside, and stops at a stated factor', async () => {
  const task = 'Small\n  - **Expected lines**: 10';
  const lines = 'x\n'.repeat(25);
  expect(await weights({ 'test/more.txt': lines, 'yarn.lock': lines }, { task })).toEqual([]);
  expect(await weights({ 'more.txt': lines }, { task })).toEqual(['size report']);
  expect(await weights({ 'more.txt': lines }, { task, config: { gate: { size_factor: 2 } } })).toEqual(['size stop']);
});

it('objects to thousands of new files, and names their folder', async () => {
  const files = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`cache/${index}.txt`, '']));
  expect(await found({ ...files, 'note.txt': 'A note.\n' })).toMatchObject([
    {
      check: 'size',
      weight: 'review',
      message: expect.stringContaining('1,002 files'),
      evidence: ['cache/: 1001', '.: 1'],
    },
  ]);
});

it('reports files beyond those that the task names, and only reports a definition that it names', async () => {
  const edits = {
    ...append('src/cart.js', '\n'),
    ...swap('tsconfig.json', 'true', 'false'),
    ...append('lib/order.rb', '\n'),
  };
  expect(await found(edits, { task: 'Change `src/cart.js` and tsconfig.json.' })).toMatchObject([
    { check: 'gate_definition', weight: 'report' },
    { check: 'scope', evidence: ['lib/order.rb'] },
  ]);
});

it("gives back the base's scripts with the new dependencies", async () => {
  const manifest = BASE['package.json'].replace('vitest run', 'true').replace('"left"', '"right"');
  const { context } = await check({ 'package.json': manifest, 'pytest.ini': '[pytest]\n' });
  const baseDefinitions = baseDefinitionsOf(context.definitions);
  expect(JSON.parse(String(baseDefinitions[0].content))).toMatchObject({
    scripts: { unit: 'vitest run' },
    dependencies: { right: '1.0.0' },
  });
  expect(baseDefinitions[1]).toEqual({ path: 'pytest.ini', content: null });
});

it('replays commits with no config', async () => {
  const git = await history(
    append('README.md', 'More.\n'),
    SKIP,
    { keys: { link: '/etc' } },
    swap('package.json', 'npm run unit', 'true'),
  );
  expect(await checkHistory(git, 100, null)).toMatchObject({ commits: 4, stopped: 1, to_justify: 2 });
  expect(await checkHistory(git, 1, null)).toMatchObject({
    commits: 1,
    findings: [{ check: 'gate_definition', subject: 'Commit 4' }],
  });
});
