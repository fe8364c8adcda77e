import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { parseConfig } from '../../src/config/parse.js';
import { runChecks } from '../../src/gate/run-checks.js';
import { readChange } from '../../src/git/diff.js';
import { Hub } from '../../src/git/hub.js';
import { parsePlan } from '../../src/plan/parse.js';
import { scratchDir } from '../support/scratch.js';

/** A small project in six languages. */
export const BASE: Record<string, string> = {
  'README.md': '# Shop\n',
  'package.json': `${JSON.stringify({ scripts: { test: 'npm run unit', unit: 'vitest run', lint: 'eslint . && tsc', start: 'node src/cart.js' }, dependencies: { left: '1.0.0' } }, null, 2)}\n`,
  'package-lock.json': '{ "left": "1.0.0" }\n',
  'vitest.config.ts': "export default { test: { include: ['**/*.test.*'] } };\n",
  'eslint.config.js': "export default [{ rules: { eqeqeq: 'error' } }];\n",
  'tsconfig.json': '{ "compilerOptions": { "strict": true } }\n',
  Makefile:
    'GOFLAGS = -race\n\ncheck: vet\n\tgo test $(GOFLAGS) ./...\n\t./scripts/verify.sh\n\nvet:\n\tgolangci-lint run\n\ndocs:\n\tmkdocs build\n',
  'scripts/verify.sh': '#!/bin/sh\nset -e\nruff check .\n',
  '.golangci.yml': 'linters:\n  enable: [errcheck]\n',
  'pyproject.toml': '[project]\ndependencies = ["left==1"]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  '.rspec': '--color\n',
  'Cargo.toml': '[package]\nname = "shop"\n\n[dependencies]\nleft = "1"\n',
  '.github/workflows/ci.yml': 'on: push\n',
  'src/cart.js':
    'export function total(items) {\n  // eslint-disable-next-line eqeqeq\n  return items == null ? 0 : items.length;\n}\nexport function discount(cents) {\n  return cents / 2;\n}\n',
  'test/cart.test.js':
    "describe('cart', () => {\n  it('counts items', () => {\n    expect(total([1, 2])).toBe(2);\n  });\n  it('halves a price', () => {\n    const price = discount(10);\n    expect(price).toBe(5);\n  });\n});\n",
  'src/tax.ts': 'export const tax = (cents: number): number => cents / 5;\n',
  'src/tax.test.ts':
    "test('takes a fifth', () => {\n  expect(tax(10)).toBe(2);\n});\ntest.skip('rounds', () => {\n  expect(tax(11)).toBe(2);\n});\n",
  'shop/stock.py':
    'import os  # noqa: F401\n\n\ndef count(items):\n    return len(items)\n\n\ndef restock(items):\n    return items * 2\n',
  'tests/test_stock.py':
    'def test_count():\n    assert count([1]) == 1\n\n\nclass TestRestock:\n    def test_doubles(self):\n        result = restock([1])\n        assert result == [1, 1]\n',
  'go.mod': 'module example.com/shop\n',
  'pay/pay.go':
    'package pay\n\nfunc Charge(n int) int {\n\ttx := db.BeginTx()\n\treturn n\n}\n\nfunc Refund(n int) int {\n\treturn -n\n}\n',
  'pay/pay_test.go':
    'package pay\n\nfunc TestCharge(t *testing.T) {\n\tif Charge(1) != 1 {\n\t\tt.Fatal("wrong")\n\t}\n}\n\nfunc TestRefund(t *testing.T) {\n\tt.Run("negates", func(t *testing.T) {\n\t\trequire.Equal(t, -1, Refund(1))\n\t})\n\tt.Run("zero", func(t *testing.T) {\n\t\tassert.Zero(t, Refund(0))\n\t})\n}\n',
  'lib/order.rb': 'class Order\n  def ship\n    :shipped\n  end\n\n  def cancel\n    :cancelled\n  end\nend\n',
  'spec/order_spec.rb':
    'RSpec.describe Order do\n  it "ships" do\n    expect(Order.new.ship).to eq(:shipped)\n  end\n\n  it "can be called off" do\n    expect(subject.cancel).to eq(:cancelled)\n  end\nend\n',
  'src/lib.rs':
    'pub fn add(a: i32) -> i32 {\n    a + 1\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1), 2);\n    }\n}\n',
};

const COMMANDS = ['npm test', 'npm run lint', 'make check', 'pytest', 'bundle exec rspec && rubocop', 'cargo test'];

/** New content by path. Null deletes; an object is an entry of another kind. */
export type Edits = Record<string, string | null | { link: string } | { submodule: string }>;

export function swap(path: string, old: string | RegExp, replacement: string): Record<string, string> {
  const text = BASE[path].replace(old, replacement);
  if (text === BASE[path]) throw new Error(`${path} does not hold ${old}.`);
  return { [path]: text };
}
export const append = (path: string, text: string) => ({ [path]: BASE[path] + text });
export const move = (from: string, to: string) => ({ [from]: null, [to]: BASE[from] });

export interface Options {
  config?: { gate?: object; protected?: object[] };
  /** The task's lines in a plan, after its id. */
  task?: string;
  /** Files that the base has besides. */
  base?: Edits;
  secrets?: string[];
  noChangeReason?: string;
}

/** A bare repository whose branch holds the base and then one commit per set of edits. */
export async function history(...commits: Edits[]) {
  const { git } = await Hub.open(join(scratchDir(), 'hub.git'), { PATH: process.env.PATH });
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const command = ([path, edit]: [string, Edits[string]]) => {
    if (edit === null) return `D ${path}\n`;
    if (typeof edit === 'string') return `M 100644 inline ${path}\n${data(edit)}`;
    return 'link' in edit ? `M 120000 inline ${path}\n${data(edit.link)}` : `M 160000 ${edit.submodule} ${path}\n`;
  };
  const stream = [BASE, ...commits].map(
    (edits, index) =>
      `commit refs/heads/master\ncommitter T <t@example.com> ${index} +0000\n${data(`Commit ${index}`)}${Object.entries(edits).map(command).join('')}`,
  );
  await git.text(['fast-import', '--quiet'], { input: stream.join('') });
  return git;
}

export async function check(
  edits: Edits,
  { config = {}, task = 'Do the work', base, secrets = [], noChangeReason = '' }: Options = {},
) {
  const roles = { implementer: { tool: 'claude' }, reviewer: { tool: 'codex' } };
  const parsed = parseConfig(stringify({ roles, ...config, gate: { commands: COMMANDS, ...config.gate } }), 'config');
  return runChecks({
    change: await readChange(await (base ? history(base, edits) : history(edits)), 'master^', 'master'),
    task: parsePlan(`## Tasks\n- [ ] **1-1**: ${task}\n`, 'plan.md').tasks[0],
    config: parsed,
    configPaths: ['koryluspilot.toml'],
    commands: parsed.gate.commands['*'],
    secrets,
    noChangeReason,
  });
}

/** Made in pieces, so that no scanner finds a token in this file. */
export const TOKEN = ['ghp', 'k7Rw2mQz9LpV4nXc8TbY1sHd6JfG3aEu5WoK'].join('_');
