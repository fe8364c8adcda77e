import { cpSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/parse.js';
import { shippedPath } from '../../src/support/shipped.js';
import { scratchDir } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { read } from './plans.js';

const shipped = (path) => readFileSync(shippedPath(`examples/${path}`), 'utf8');
const plan = read(shipped('demo/plan.md'));
const turns = parse(shipped('demo-script.toml')).turn;

test("the demo's plan and config load without warnings", () => {
  expect(plan).toMatchObject({ tasks: [{ id: '1-1' }, { id: '1-2' }, { id: '1-3' }], warnings: [] });
  expect(parseConfig(shipped('demo/koryluspilot.toml'), 'demo').reviewers).toEqual(['reviewer']);
});

test('each scripted review of the demo covers every criterion of its task', () => {
  for (const turn of turns.filter(({ step }) => step === 'review')) {
    const { criteria } = plan.tasks.find(({ id }) => id === turn.task);
    expect(turn.result.criteria.map(({ number }) => number)).toEqual(criteria.map((_, index) => index + 1));
  }
});

itInSoak("the demo's tests fail only after the first attempt at 1-2, naming what the rework expects", async () => {
  const cwd = scratchDir();
  cpSync(shippedPath('examples/demo'), cwd, { recursive: true });
  const failures = [];
  for (const turn of turns.filter(({ shell }) => shell)) {
    await execa(
      'sh',
      ['-ec', 'git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm step --allow-empty'],
      { cwd, env: { GIT_CONFIG_GLOBAL: '/dev/null' } },
    );
    await execa('bash', ['-ec', turn.shell], { cwd });
    const { failed, stdout } = await execa(process.execPath, ['--test', '--test-reporter=tap'], { cwd, reject: false });
    if (failed) failures.push([turn.task, turn.step, /not ok \d+ - (.*)/.exec(stdout)?.[1]]);
  }
  expect(failures).toEqual([['1-2', 'implement', turns.find(({ step }) => step === 'rework').expect_prompt]]);
});
