import { beforeAll, expect, it } from 'vitest';
import { idOf } from '../../../src/gate/ledger/ledger.js';
import { Recorder } from '../../../src/gate/ledger/recorder.js';
import { shippedPath } from '../../../src/support/shipped.js';
import { Tail } from '../../../src/support/tail.js';
import { SET_UP_TIME } from '../../engines/support/engines.js';
import { hostRuntime, sandboxSpec } from '../../support/sandboxes.js';
import { writeFiles } from '../../support/scratch.js';
import { CASES } from '../corpus/corpus.js';
import { installGradle, installNodeRunners, TOOLCHAIN_ENV } from '../toolchains.js';

const JS =
  "describe('cart', () => { it('adds', () => {}); it('breaks', () => { throw new Error(); }); it.skip('waits', () => {}); });\n";
const inJs = (suite: string) => [`${suite}: cart > adds`, `!${suite}: cart > breaks`];
const PYTHON =
  'import unittest\nclass Cart(unittest.TestCase):\n  def test_adds(self): pass\n  def test_breaks(self): self.fail()\n  @unittest.skip("")\n  def test_waits(self): pass\n';
const IN_PYTHON = ['test_a.Cart: test_adds', '!test_a.Cart: test_breaks'];

const JAVA =
  'import org.junit.jupiter.api.*;\nclass CartTest { @Test void adds() {} @Test void breaks() { throw new Error(); } @Disabled @Test void waits() {} }\n';
const POM = CASES.find(({ project }) => project === 'maven').before['pom.xml'];
const GRADLE = `plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'
}
test { useJUnitPlatform() }
`;

beforeAll(() => Promise.all([installNodeRunners(), installGradle()]), SET_UP_TIME);

it.each([
  [
    'node --test --test-reporter=dot',
    { 'a.test.mjs': `import { describe, it } from 'node:test';\n${JS}` },
    inJs('a.test.mjs'),
  ],
  [`${shippedPath('node_modules/.bin/vitest')} run --globals`, { 'a.test.js': JS }, inJs('a.test.js')],
  ['$RUNNERS/node_modules/.bin/jest', { 'a.test.js': JS, 'package.json': '{}' }, inJs('a.test.js')],
  [
    'npm test',
    {
      'a.test.js': JS,
      'package.json': JSON.stringify({
        scripts: { test: "NODE_OPTIONS='--no-warnings' $RUNNERS/node_modules/.bin/jest" },
      }),
    },
    inJs('a.test.js'),
  ],
  ['mvn -q -B test', { 'pom.xml': POM, 'src/test/java/CartTest.java': JAVA }, ['CartTest: adds', '!CartTest: breaks']],
  [
    'gradle -q --no-daemon test',
    { 'build.gradle': GRADLE, 'src/test/java/CartTest.java': JAVA },
    ['CartTest: adds()', '!CartTest: breaks()'],
  ],
  ['PYTHONPATH=. python3 -m pytest -q', { 'test_a.py': PYTHON }, IN_PYTHON],
  ['python3 -m pytest -q', { 'test_a.py': PYTHON }, IN_PYTHON],
  ['PYTHONPATH=. python3 -m unittest -q', { 'test_a.py': PYTHON }, IN_PYTHON],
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
  const sandbox = await (await hostRuntime({ tools: [] })).openFresh(sandboxSpec());
  writeFiles(sandbox.paths.clone, files);
  writeFiles(sandbox.paths.private, { ticket: '' });
  const recorder = await Recorder.in(sandbox);
  const { argv, env } = recorder.launch(command);
  const output = new Tail(4000);
  const { code } = await sandbox.run({
    argv,
    env: { ...env, ...TOOLCHAIN_ENV },
    stdout: output,
    stderr: output,
  });
  const ledger = (await recorder.collect()).map((test) => `${test.passed ? '' : '!'}${idOf(test)}`);
  expect([ledger.sort(), code !== 0, await recorder.collect()], output.text).toEqual([expected.toSorted(), true, []]);
});
