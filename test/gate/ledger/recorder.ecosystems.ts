import { join } from 'node:path';
import { expect, it } from 'vitest';
import { idOf } from '../../../src/gate/ledger/ledger.js';
import { Recorder } from '../../../src/gate/ledger/recorder.js';
import { shippedPath } from '../../../src/support/shipped.js';
import { Tail } from '../../../src/support/tail.js';
import { hostRuntime, sandboxSpec } from '../../support/sandboxes.js';
import { writeFiles } from '../../support/scratch.js';

const JS =
  "describe('cart', () => { it('adds', () => {}); it('breaks', () => { throw new Error(); }); it.skip('waits', () => {}); });\n";
const inJs = (suite: string) => [`${suite}: cart > adds`, `!${suite}: cart > breaks`];
const PYTHON =
  'import unittest\nclass Cart(unittest.TestCase):\n  def test_adds(self): pass\n  def test_breaks(self): self.fail()\n  @unittest.skip("")\n  def test_waits(self): pass\n';
const IN_PYTHON = ['test_a.Cart: test_adds', '!test_a.Cart: test_breaks'];

it.each([
  [
    'node --test --test-reporter=dot',
    { 'a.test.mjs': `import { describe, it } from 'node:test';\n${JS}` },
    inJs('a.test.mjs'),
  ],
  [`${shippedPath('node_modules/.bin/vitest')} run --globals`, { 'a.test.js': JS }, inJs('a.test.js')],
  ['npm install --silent jest && npx jest', { 'a.test.js': JS, 'package.json': '{}' }, inJs('a.test.js')],
  ['PYTHONPATH=. python3 -m pytest -q', { 'test_a.py': PYTHON }, IN_PYTHON],
  ['python3 -m pytest -q', { 'test_a.py': PYTHON }, IN_PYTHON],
  ['python3 -m unittest -q', { 'test_a.py': PYTHON }, IN_PYTHON],
  [
    'go test ./...',
    {
      'go.mod': 'module a\n',
      'b/b_test.go':
        'package b\nimport "testing"\nfunc TestAdds(t *testing.T) {}\nfunc TestBreaks(t *testing.T) { t.Fail() }\nfunc TestWaits(t *testing.T) { t.Skip() }\n',
    },
    ['b: TestAdds', '!b: TestBreaks'],
  ],
  [
    'cargo test -q -- --test-threads=1',
    {
      'Cargo.toml': '[package]\nname = "a"\n',
      'src/lib.rs': '#[test] fn adds() {}\n#[test] fn breaks() { panic!() }\n#[test] #[ignore] fn waits() {}\n',
    },
    ['a: adds', '!a: breaks'],
  ],
  [
    'mkdir -p out && cp given out/TEST-a.xml && false',
    {
      given:
        '<testsuite><testcase classname="A" name="adds"/><testcase classname="A" name="breaks"><failure/></testcase><testcase name="waits"><skipped/></testcase></testsuite>',
    },
    ['A: adds', '!A: breaks'],
  ],
])('keeps the ledger of `%s`, and its exit code', async (command, files, expected) => {
  const { HOME, RUSTUP_HOME = join(HOME, '.rustup'), PYENV_ROOT = join(HOME, '.pyenv') } = process.env;
  const sandbox = await (await hostRuntime({ tools: [] })).openFresh(sandboxSpec());
  writeFiles(sandbox.paths.clone, files);
  const recorder = await Recorder.install(sandbox);
  const { argv, env } = recorder.launch(command);
  const output = new Tail(4000);
  const { code } = await sandbox.run({
    argv,
    env: { ...env, RUSTUP_HOME, PYENV_ROOT },
    stdout: output,
    stderr: output,
  });
  const ledger = (await recorder.collect()).map((test) => `${test.passed ? '' : '!'}${idOf(test)}`);
  expect([ledger, code !== 0, await recorder.collect()], output.text).toEqual([expected, true, []]);
});
