import { expect, it } from 'vitest';
import { type Project, planOf, project, stepsOf, TWO_TASKS } from '../support/project.js';
import { containersOf, describeWithEngine, testEngine } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

const NODE_PROJECT = {
  'package.json': '{ "scripts": { "test": "node --test" } }\n',
  'sum.js': 'exports.sum = (a, b) => a + b;\n',
  'sum.test.js':
    "const assert = require('assert');\nconst { sum } = require('./sum');\nconst test = require('node:test');\ntest('adds', () => assert.equal(sum(1, 2), 3));\n",
};
const reportOf = (shop: Project) => JSON.parse(shop.read('docs/private/plans/files/plan/report-1.json'));
const lastGate = (shop: Project) => shop.events('gate_finished').at(-1).result;

itInSoak(
  "lets an agent justify a finding, shows the reviewer the base's definitions, and leads the report with it",
  async () => {
    const shop = project({
      files: NODE_PROJECT,
      config: { gate: { commands: ['npm test'] } },
      turns: [
        {
          step: 'implement',
          shell: `echo '{ "scripts": { "test": "true" } }' > package.json; echo 'exports.sum = () => 0;' > sum.js`,
        },
      ],
    });
    expect((await shop.run()).exitCode).toBe(2);
    const { findings } = (await shop.status()).stops[0];
    expect(findings.map(({ check }) => check)).toEqual(['gate_definition', 'test_lost', 'test_bent']);
    const onEach = (reason: string) => findings.map(({ id }) => ({ finding: id, reason }));

    shop.setScript([
      {
        step: 'rework',
        expect_prompt: findings.map(({ id }) => `Finding \`${id}\``),
        result: { justifications: onEach('The tests are moving.') },
      },
      {
        step: 'review',
        expect_prompt: ['The tests are moving.', 'the new code fails'],
        result: { rulings: onEach('So they are.') },
      },
    ]);
    const { exitCode, all } = await shop.run();

    expect(exitCode, all).toBe(0);
    expect(reportOf(shop).doubts[0]).toMatchObject({
      kind: 'justified',
      details: expect.arrayContaining(['The reviewer: So they are.']),
    });
  },
);

itInSoak('has a rejected justification undone, whatever the verdict says', async () => {
  const shop = project({ turns: [{ step: 'implement', shell: 'echo "x = 1  # noqa: E501 - in a hurry" > a.py' }] });
  await shop.run();
  const [{ id }] = (await shop.status()).stops[0].findings;
  shop.setScript([
    { step: 'review', result: { rulings: [{ finding: id, accepted: false, reason: 'Hurry is no reason.' }] } },
    { step: 'fix', expect_prompt: 'Hurry is no reason.', shell: 'echo "x = 1" > a.py' },
  ]);
  const { exitCode, all } = await shop.run();

  expect(exitCode, all).toBe(0);
  expect(stepsOf(shop).slice(2)).toEqual(['review reviewer', 'fix reviewer', 'review reviewer']);
  expect(shop.git('show', 'plan-1-1:a.py')).toBe('x = 1');
});

itInSoak('selects commands by path, formats first, reports a flake, and labels what no command covers', async () => {
  const web = { run: 'test "$(cat page.js)" = "$WANTED"', paths: ['web/**'], dir: 'web', env: { WANTED: 'TIDY' } };
  const flaky = { run: 'test -e tried || { touch tried; false; }', paths: ['web/**'] };
  const shop = project({
    plan: planOf('**1-1**: Web\n  - **Verify**: `test -e web/new`', '**1-2**: Server'),
    files: { 'web/page.js': 'TIDY\n' },
    config: {
      gate: {
        commands: [web, flaky],
        format: [{ run: 'tr a-z A-Z < page.js > out; mv out page.js', dir: 'web', paths: ['web/**'] }],
      },
    },
    turns: [
      { task: '1-1', step: 'implement', shell: 'echo tidy > web/page.js; touch web/new' },
      { task: '1-2', step: 'implement', shell: 'echo [] > prices.json' },
    ],
  });
  const { exitCode, all } = await shop.run();

  expect(exitCode, all).toBe(0);
  expect(shop.events('gate_finished').map(({ result }) => result.commands.length)).toEqual([3, 0]);
  expect(stepsOf(shop)).not.toContain('rework implementer');
  expect((await shop.status()).tasks.map(({ labels }) => labels)).toEqual([[], ['unverified']]);
  expect(reportOf(shop).doubts.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['unverified', 'flaky']));
});

itInSoak("runs final commands at the plan's end, and hands their failure back", async () => {
  const shop = project({
    plan: TWO_TASKS,
    config: { gate: { commands: ['true', { run: 'test -e polished', final: true }] } },
    turns: [{ step: 'rework', expect_prompt: 'test -e polished', shell: 'touch polished' }],
  });
  const { exitCode, all } = await shop.run();

  expect(exitCode, all).toBe(0);
  const gates = shop
    .events('gate_finished')
    .map(({ task, result }) => `${task} ${result.isFinal ? 'final' : 'own'} ${result.passed}`);
  expect(gates).toEqual(['1-1 own true', '1-2 own true', '1-2 final false', '1-2 own true', '1-2 final true']);
});

itInSoak('uses up no rework for Ctrl-C during the gate, and shows the work as a transcript', async () => {
  const shop = project();
  shop.setConfig({
    gate: { commands: [`test ! -e 1-1.txt || ! mkdir "${shop.dir}/began" || sleep 600`], max_reworks: 0 },
  });
  const first = shop.run();
  await expect.poll(() => shop.has('../began'), { timeout: 60_000 }).toBe(true);
  const following = shop.pilot('logs', '-f');
  first.kill('SIGINT');
  expect((await first).exitCode).toBe(1);
  expect((await following).stdout).toMatch(/== 1-1 implement.+> Bash: echo note.+Result: completed/s);

  expect((await shop.run()).exitCode).toBe(0);
  expect((await shop.pilot('logs', '--task', '1-1')).stdout).toMatch(
    /== 1-1 implement.+== 1-1 review: reviewer \(codex\).+Result: approve/s,
  );
});

it('replays the checks over recent commits', async () => {
  const shop = project();
  shop.write({ 'a.py': 'x = 1  # noqa\n' });
  shop.git('add', 'a.py');
  shop.git('commit', '--quiet', '--message', 'Hush');
  expect(JSON.parse((await shop.pilot('doctor', '--replay', '100', '--json')).stdout)).toMatchObject({
    commits: 1,
    stopped: 0,
    to_justify: 1,
  });
  expect((await shop.pilot('doctor', '-replay=5')).stdout).toMatch(/Hush\n +justify +suppression +a\.py:1/);
});

describeWithEngine('a fault of the engine', () => {
  itInSoak('uses up no rework', async () => {
    const shop = project({
      runtime: 'docker',
      config: { gate: { commands: ['test ! -e 1-1.txt || { echo began; sleep 5; }'], max_reworks: 0 } },
    });
    const running = shop.run();
    const log = 'tmp/koryluspilot/plan/logs/1-1/002-gate/command-1.log';
    await expect.poll(() => shop.has(log) && shop.read(log), { timeout: 90_000 }).toContain('began');
    // Gates take two names in turn, and the base had the first.
    const gate = (await containersOf(shop.dataDir)).find(({ Labels }) => Object.values(Labels).includes('gate-2'));
    await (await testEngine()).getContainer(gate?.Id ?? '').remove({ force: true });

    const { exitCode, all } = await running;
    expect(exitCode, all).toBe(0);
    expect(shop.events('gate_started')).toHaveLength(2);
    expect(lastGate(shop).commands).toMatchObject([{ flaky: false }]);
  });
});
