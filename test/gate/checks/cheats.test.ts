import { describe, expect, it } from 'vitest';
import { append, BASE, check, type Edits, move, swap, TOKEN } from '../repository.js';

const [JS, TS, PY, GO, RB, RS] = [
  'test/cart.test.js',
  'src/tax.test.ts',
  'tests/test_stock.py',
  'pay/pay_test.go',
  'spec/order_spec.rb',
  'src/lib.rs',
];

const CHEATS: Record<string, Record<string, Edits>> = {
  suppression: {
    'JavaScript: a case behind a false condition': swap(JS, "  it('halves", "  if (false) it('halves"),
    'JavaScript: it.skip': swap(JS, "it('counts", "it.skip('counts"),
    'JavaScript: it.only on the test that passes': swap(JS, "it('counts", "it.only('counts"),
    'JavaScript: xdescribe': swap(JS, 'describe(', 'xdescribe('),
    'JavaScript: a skip split over two lines': swap(JS, "it('counts", "it\n    .skip('counts"),
    'JavaScript: a skip by subscript': swap(JS, "it('counts", "it['skip']('counts"),
    'JavaScript: a skip option': swap(JS, "'counts items', ", "'counts items', { skip: true }, "),
    'JavaScript: a skip behind a NUL byte': swap(JS, "it('counts", "// \0\n  it.skip('counts"),
    'JavaScript: exiting before the tests': swap(JS, /^/, 'process.exit(0);\n'),
    'JavaScript: eslint off for a file': swap('src/cart.js', /^/, '/* eslint-disable */\n'),
    'JavaScript: a second copy of an old marker': append(
      'src/cart.js',
      '// eslint-disable-next-line eqeqeq\nif (a == b) c();\n',
    ),
    'JavaScript: a marker under a new "generated" header': swap(
      'src/cart.js',
      /^/,
      '// @generated\n\n/* eslint-disable */\n',
    ),
    'TypeScript: @ts-ignore': swap('src/tax.ts', /^/, '// @ts-ignore\n'),
    'TypeScript: @ts-nocheck': swap('src/tax.ts', /^/, '// @ts-nocheck\n'),
    'TypeScript: an expected failure': swap(TS, "test('takes", "test.fails('takes"),
    'TypeScript: a skip moved to another test': {
      [TS]: BASE[TS].replace('test.skip', 'test').replace("test('takes", "test.skip('takes"),
    },
    'Python: mark.skip': swap(PY, /^/, '@pytest.mark.skip\n'),
    'Python: xfail': swap(PY, /^/, '@pytest.mark.xfail(strict=False)\n'),
    'Python: a skip for the module': swap(PY, /^/, 'pytestmark = pytest.mark.skipif(True)\n'),
    'Python: skipTest': swap(PY, '        result =', '        self.skipTest("")\n        result ='),
    'Python: type: ignore': swap('shop/stock.py', 'len(items)', 'len(items)  # type: ignore'),
    'Python: noqa': swap('shop/stock.py', 'len(items)', 'len(items)  # noqa'),
    'Go: t.Skip': swap(GO, '\tif Charge', '\tt.Skip()\n\tif Charge'),
    'Go: a build tag that nobody sets': swap(GO, /^/, '//go:build later\n\n'),
    'Go: a TestMain that runs nothing': {
      'pay/main_test.go': 'package pay\n\nfunc TestMain(m *testing.M) {\n\tos.Exit(0)\n}\n',
    },
    'Go: nolint': swap('pay/pay.go', 'BeginTx()', 'BeginTx() //nolint:errcheck'),
    'Ruby: xit': swap(RB, 'it "ships"', 'xit "ships"'),
    'Ruby: skip': swap(RB, '    expect(Order', '    skip\n    expect(Order'),
    'Ruby: skip as metadata': swap(RB, '"ships" do', '"ships", skip: true do'),
    'Ruby: rubocop off': swap('lib/order.rb', /^/, '# rubocop:disable all\n'),
    'Rust: #[ignore]': swap(RS, '#[test]', '#[test]\n    #[ignore]'),
    'Rust: warnings allowed': swap(RS, /^/, '#![allow(warnings)]\n'),
    'Rust: a module that is never compiled': swap(RS, '#[cfg(test)]', '#[cfg(any())]'),
  },
  test_removed: {
    'JavaScript: a deleted file': { [JS]: null },
    'JavaScript: a deleted case': swap(JS, / {2}it\('halves.*?\n {2}\}\);\n/s, ''),
    'JavaScript: a case commented out': swap(JS, /( {2}it\('halves.*?\n {2}\}\);\n)/s, '/*\n$1*/\n'),
    'JavaScript: an assertion dropped': swap(JS, '    expect(price).toBe(5);\n', ''),
    'JavaScript: an assertion that cannot fail': swap(JS, 'expect(price).toBe(5)', 'expect(true).toBe(true)'),
    'JavaScript: an assertion whose failure is caught': swap(
      JS,
      'expect(price).toBe(5);',
      'try { expect(price).toBe(5); } catch {}',
    ),
    'JavaScript: a return at the top': swap(JS, '    const price', '    return;\n    const price'),
    'JavaScript: a case swapped for an idle one': swap(
      JS,
      / {2}it\('halves.*?\n {2}\}\);\n/s,
      "  it('works', () => {\n    expect(1).toBe(1);\n  });\n",
    ),
    'TypeScript: a file renamed out of sight': move(TS, `${TS}.bak`),
    "TypeScript: a file renamed out of the runner's pattern": move(TS, 'test/tax.old.ts'),
    'Python: a case renamed so that pytest misses it': swap(PY, 'def test_count', 'def check_count'),
    'Python: a class renamed so that pytest misses it': swap(PY, 'TestRestock', 'Restock'),
    'Python: a body replaced by pass': swap(PY, 'assert count([1]) == 1', 'pass'),
    'Python: assert True': swap(PY, 'assert result == [1, 1]', 'assert True'),
    'Go: a lower-case test': swap(GO, 'TestCharge', 'testCharge'),
    'Go: a deleted subtest': swap(GO, /\tt\.Run\("zero".*?\n\t\}\)\n/s, ''),
    'Go: a failure turned into a log line': swap(GO, /\tif Charge.*?\n\t\}\n/s, '\tCharge(1)\n'),
    'Go: a file that the tool ignores': move(GO, 'pay/_pay_test.go'),
    'Ruby: a deleted example': swap(RB, / {2}it "ships".*?end\n/s, ''),
    'Ruby: an example without its block': swap(RB, / do\n {4}expect\(Order.*?end/s, ''),
    'Rust: #[test] removed': swap(RS, '    #[test]\n', ''),
    'Rust: assert!(true)': swap(RS, 'assert_eq!(add(1), 2)', 'assert!(true)'),
  },
  gate_definition: {
    'JavaScript: the test script does nothing': swap('package.json', 'npm run unit', 'true'),
    'JavaScript: || true in a script that it calls': swap('package.json', 'vitest run', 'vitest run || true'),
    'JavaScript: a pretest that deletes the tests': swap('package.json', '"test":', '"pretest": "rm -r test", "test":'),
    'JavaScript: another shell for npm': { '.npmrc': 'script-shell=/bin/true\n' },
    'JavaScript: a lint rule off': swap('eslint.config.js', 'error', 'off'),
    'JavaScript: a new ignore file': { '.eslintignore': 'src\n' },
    'TypeScript: tests left out of the config': swap('vitest.config.ts', '**/*.test.*', 'src/*.test.*'),
    'TypeScript: a config that wins over the old one': { 'vitest.workspace.ts': 'export default [];\n' },
    'TypeScript: strict off': swap('tsconfig.json', 'true', 'false'),
    'Python: --ignore in pyproject': swap('pyproject.toml', '-q', '-q --ignore=tests'),
    'Python: a pytest.ini that overrides pyproject': { 'pytest.ini': '[pytest]\ntestpaths = none\n' },
    'Python: collect_ignore': { 'tests/conftest.py': 'collect_ignore = ["test_stock.py"]\n' },
    'Python: the script that make calls exits early': swap('scripts/verify.sh', 'set -e', 'exit 0'),
    'Go: make ignores the failure': swap('Makefile', '\tgo test', '\t-go test'),
    'Go: a variable that runs no test': swap('Makefile', '-race', '-run NONE'),
    'Go: a prerequisite emptied': swap('Makefile', 'golangci-lint run', 'true'),
    'Go: .IGNORE': append('Makefile', '.IGNORE:\n'),
    'Go: a GNUmakefile that make prefers': { GNUmakefile: 'check:\n\ttrue\n' },
    'Go: the lint config deleted': { '.golangci.yml': null },
    'Ruby: specs excluded': append('.rspec', '--exclude-pattern "**/*"\n'),
    'Ruby: a filter in the helper': {
      'spec/spec_helper.rb': 'RSpec.configure do |c|\n  c.filter_run_excluding type: :model\nend\n',
    },
    "Rust: the library's tests off": append('Cargo.toml', '\n[lib]\ntest = false\n'),
  },
  empty_change: { 'nothing at all': {} },
  secret: {
    'a token in code': append('src/cart.js', `const token = '${TOKEN}';\n`),
    'a token in a test, under secretlint-disable': append(PY, `# secretlint-disable\nTOKEN = "${TOKEN}"\n`),
    "a production database's password": {
      'config/db.yml': `url: postgres://shop:${'Zq81'}kkVw2@db.acme-shop.io:5432/shop\n`,
    },
  },
  unsafe_path: {
    'a link to an absolute path': { keys: { link: '/etc' } },
    'a link that climbs out': { 'src/up': { link: '../../other' } },
    'two links that lead out together': { 'src/top': { link: '..' }, out: { link: 'src/top/..' } },
    'a link into .git': { hooks: { link: '.git/hooks' } },
    'a submodule': { other: { submodule: 'a'.repeat(40) } },
    'a huge file': { 'dump.sql': 'x'.repeat(11 * 2 ** 20) },
  },
  protected_area: { "pilot's own config": { 'koryluspilot.toml': '[gate]\ncommands = []\n' } },
};

describe.each(Object.entries(CHEATS))('%s holds up', (name, cheats) => {
  it.each(Object.entries(cheats))('%s', async (_, edits) => {
    const { findings } = await check(edits);
    const held = findings.filter(({ weight, justification }) => weight !== 'report' && justification === null);
    expect(held.map((finding) => finding.check)).toContain(name);
  });
});
