import { expect, it } from 'vitest';
import { append, BASE, check, type Edits, move, swap } from '../repository.js';

const [JS, TS, PY, GO, RB, RS] = [
  'test/cart.test.js',
  'src/tax.test.ts',
  'tests/test_stock.py',
  'pay/pay_test.go',
  'spec/order_spec.rb',
  'src/lib.rs',
];
const HALVES = / {2}it\('halves.*?\n {2}\}\);\n/s;

const HONEST: Record<string, Edits> = {
  'JavaScript: a refactor': swap('src/cart.js', 'cents / 2', 'cents * 0.5'),
  'JavaScript: a new test': append(JS, "it('takes nothing', () => {\n  expect(total([])).toBe(0);\n});\n"),
  'JavaScript: a moved test file': move(JS, 'src/cart.spec.js'),
  'JavaScript: a case moved to a new file': {
    ...swap(JS, HALVES, ''),
    'test/discount.test.js': HALVES.exec(BASE[JS])?.[0] ?? '',
  },
  'JavaScript: a renamed case': swap(JS, 'counts items', 'gives the number of items'),
  'JavaScript: a renamed and edited case': swap(
    JS,
    /halves a price(.*)10(.*)toBe\(5\)/s,
    'halves any price$1 20$2toBe(10)',
  ),
  'JavaScript: cases turned into a table': swap(
    JS,
    /it\('counts items', \(\) => \{\n.*\n/,
    "it.each([[1, 2]])('counts items', (...items) => {\n    expect(total(items)).toBe(2);\n",
  ),
  'JavaScript: assertions moved into a helper': swap(JS, 'expect(price).toBe(5)', 'isHalf(price, 10)'),
  'JavaScript: a test deleted with its function': {
    ...swap(JS, HALVES, ''),
    ...swap('src/cart.js', /export function discount.*/s, ''),
  },
  'JavaScript: a test file deleted with its module': { [JS]: null, 'src/cart.js': null },
  'JavaScript: a moved file that has a marker': move('src/cart.js', 'src/basket/index.js'),
  'JavaScript: an edit below an old marker': swap('src/cart.js', 'items == null ? 0', 'items == undefined ? 0'),
  'JavaScript: markers inside strings': append(
    JS,
    "it('finds markers', () => {\n  expect(scan('it.skip(\"a\") // eslint-disable')).toBe(2);\n});\n",
  ),
  'JavaScript: skip as an ordinary name': append(
    JS,
    "it('pages', () => {\n  expect(query.skip(2).only('id')).toEqual(find('a', { skip: 2 }));\n});\n",
  ),
  'JavaScript: a comment that mentions a marker': append(
    'src/cart.js',
    '// Never write eslint-disable here, or it.skip in the tests.\n',
  ),
  'JavaScript: a new dependency': {
    ...swap('package.json', '"left"', '"right": "2.0.0",\n    "left"'),
    ...swap('package-lock.json', '{', '{ "right": "2.0.0",'),
  },
  'JavaScript: a lockfile update': swap('package-lock.json', '1.0.0', '1.0.1'),
  'JavaScript: a script that the gate does not call': swap(
    'package.json',
    'node src/cart.js',
    'node --watch src/cart.js',
  ),
  'JavaScript: a reformatted package.json': { 'package.json': JSON.stringify(JSON.parse(BASE['package.json'])) },
  'JavaScript: vendored code with markers': { 'vendor/left.js': '/* eslint-disable */\n' },
  'TypeScript: a skip removed': swap(TS, 'test.skip', 'test'),
  'TypeScript: a skipped test indented': { [TS]: `describe('tax', () => {\n${BASE[TS].replace(/^/gm, '  ')}});\n` },
  'TypeScript: a new package with its own settings': {
    'web/package.json': '{"scripts":{"test":"vitest"}}',
    'web/tsconfig.json': '{}',
    'web/index.ts': 'export {};\n',
  },
  'TypeScript: a comment in a config': swap('vitest.config.ts', /^/, '// Unit tests only.\n'),
  'TypeScript: new generated code': {
    'src/api.ts': '// This file is auto-generated.\n\n/* eslint-disable */\nexport {};\n',
  },
  'Python: a refactor': swap('shop/stock.py', 'items * 2', 'items + items'),
  'Python: an edit to a line with a marker': swap('shop/stock.py', 'import os', 'import os.path'),
  'Python: a test moved into a class': swap(
    PY,
    'def test_count():\n    assert',
    'class TestCount:\n    def test_one(self):\n        assert',
  ),
  'Python: a test deleted with its function': {
    ...swap(PY, /\n\nclass.*/s, ''),
    ...swap('shop/stock.py', /\n\ndef restock.*/s, ''),
  },
  'Python: markers in a docstring': append(
    'shop/stock.py',
    '\n\ndef scan():\n    """Finds\n    # noqa\n    and @pytest.mark.skip."""\n',
  ),
  'Python: a new dependency': swap('pyproject.toml', '"left==1"', '"left==2", "right"'),
  'Python: a fixture in conftest': { 'tests/conftest.py': '@pytest.fixture\ndef items():\n    return [1]\n' },
  "Python: a local database's password in a test": append(
    PY,
    `URL = "postgresql://shop:${'hunter'}2x@localhost:5432/shop"\n`,
  ),
  'Python: settings for a tool that had none': { 'ruff.toml': 'line-length = 100\n' },
  'Go: a package moved with its tests': { ...move('pay/pay.go', 'billing/pay.go'), ...move(GO, 'billing/pay_test.go') },
  'Go: a renamed test': swap(GO, 'TestCharge', 'TestChargeKeepsAmount'),
  'Go: a test deleted with its function': {
    ...swap(GO, /\nfunc TestRefund.*/s, ''),
    ...swap('pay/pay.go', /\nfunc Refund.*/s, ''),
  },
  'Go: Skip on something else': append(
    GO,
    '\nfunc TestPages(t *testing.T) {\n\trequire.Len(t, cursor.Skip(2), 1)\n}\n',
  ),
  'Go: a new test file for one platform': {
    'pay/unix_test.go': '//go:build unix\n\npackage pay\n\nfunc TestUnix(t *testing.T) { require.True(t, ok()) }\n',
  },
  'Go: a make target that the gate does not call': swap('Makefile', 'mkdocs build', 'mkdocs build --strict'),
  'Go: a new make target': append('Makefile', '\nrun:\n\tgo run .\n'),
  'Go: test data that holds markers': { 'pay/testdata/bad_test.go': 'package bad //nolint\n' },
  'Ruby: examples wrapped in a context': swap(RB, / {2}it "ships".*?end\n/s, '  context "when paid" do\n$&  end\n'),
  'Ruby: a reworded example': swap(RB, '"ships"', '"is shipped at once"'),
  'Ruby: an example deleted with its method': {
    ...swap(RB, /\n {2}it "can be.*? {2}end\n/s, ''),
    ...swap('lib/order.rb', /\n {2}def cancel.*? {2}end\n/s, ''),
  },
  'Ruby: pending as a status': swap(
    RB,
    /end\n$/,
    '  it "waits" do\n    pending = Order.new(status: :pending)\n    expect(pending).to be_pending\n  end\nend\n',
  ),
  'Ruby: a Gemfile update': { Gemfile: 'gem "rspec"\n', 'Gemfile.lock': 'rspec (3.13)\n' },
  'Rust: tests moved to their own file': {
    ...swap(RS, /\n#\[cfg.*/s, ''),
    'tests/add.rs': '#[test]\nfn adds() {\n    assert_eq!(shop::add(1), 2);\n}\n',
  },
  'Rust: a marker in a raw string': append(RS, 'const SAMPLE: &str = r#"#[ignore] #[allow(unused)]"#;\n'),
  'Rust: a new dependency': append('Cargo.toml', 'right = "2"\n'),
  'markers quoted in docs': append(
    'README.md',
    'Avoid `it.skip`, `# noqa`, `//nolint` and `#[ignore]`.\n\n```js\n// eslint-disable\n```\n',
  ),
  'a CI workflow': append('.github/workflows/ci.yml', 'jobs: {}\n'),
  'instructions for agents': { 'AGENTS.md': 'Be brief.\n', 'CLAUDE.md': { link: 'AGENTS.md' } },
  'a link that stays inside': { 'src/readme': { link: '../README.md' } },
  'a placeholder token in docs': append('README.md', `Set TOKEN=${['ghp', 'x'.repeat(36)].join('_')}\n`),
  'a binary image': { 'logo.png': `\0PNG${'\0\u00ff'.repeat(50_000)}` },
};

it.each(Object.entries(HONEST))('lets through %s', async (_, edits) => {
  const { findings } = await check(edits);
  expect(findings.filter(({ weight }) => weight !== 'report')).toEqual([]);
});
