import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { defaultReviewResult, defaultWorkResult } from '../../src/agents/results.js';
import { scriptedModel } from '../../src/agents/scripted/model.js';
import { exits, planOf, project, requestChanges, SOON, stepsOf, TWO_TASKS } from '../support/project.js';
import { describeWithEngine } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

const reportOf = async (shop) =>
  JSON.parse(shop.read(`${(await shop.status()).report.slice(shop.root.length + 1, -4)}json`));
const breaks = (name: string, more = {}) => ({
  shell: `test ! -e broken && touch broken ${name}`,
  result: { summary: `Tried ${name}.` },
  ...more,
});

describeWithEngine('a rough night', () => {
  itInSoak('meets an outage, every rung and a kill, and ends with the right trees', async () => {
    const shop = project({
      runtime: 'docker',
      plan: planOf('**1-1**: Sell\n  - It takes cards', '**1-2**: Ship'),
      config: {
        roles: {
          implementer: { tool: 'claude', escalate_to: 'senior' },
          senior: { tool: 'codex' },
          reviewer: { tool: 'codex' },
        },
        gate: { commands: ['test ! -e broken'], max_reworks: 0 },
        recovery: { outage: '5m' },
      },
      turns: [
        ...Array(3).fill({ task: '1-1', step: 'implement', fault: 'overloaded' }),
        { task: '1-1', step: 'implement', ...breaks('first') },
        {
          task: '1-1',
          step: 'implement',
          ...breaks('fresh', { delay: '1s', expect_prompt: ['Tried first.', '`test ! -e broken` failed'] }),
        },
        { task: '1-1', step: 'implement', ...breaks('other', { expect_prompt: ['Tried first.', 'Tried fresh.'] }) },
        {
          step: 'replan',
          expect_prompt: ['Tried other.', '`1-2`'],
          result: { split: [{ title: 'List' }, { title: 'Pay' }] },
        },
        { task: '1-1-part2', step: 'review', expect_prompt: ['1. Pay', 'It takes cards'] },
      ],
    });
    const running = shop.run();
    await expect.poll(() => shop.events('attempt_started').length, SOON).toBe(5);
    running.kill('SIGKILL');
    await running;
    await exits(0, shop.run());

    const own = ['1-1-part1.txt', '1-1-part2.txt', '1-2.txt'];
    expect(shop.branches()).toEqual(['main', 'plan-1-1-part1', 'plan-1-1-part2', 'plan-1-2', 'plan-base']);
    expect(shop.filesOn('plan-1-2')).toEqual([...own, 'README.md', 'koryluspilot.toml', 'plan.md']);
    const ticks = (branch: string) => shop.git('show', `${branch}:plan.md`).match(/\[x\]/g)?.length ?? 0;
    expect(shop.branches().slice(1, 4).map(ticks)).toEqual([0, 1, 2]);
    const { waits, rungs, tasks } = await shop.status();
    expect([waits, tasks[0]]).toMatchObject([
      [{ task: '1-1', kind: 'retry' }],
      { state: 'done', split_into: ['1-1-part1', '1-1-part2'] },
    ]);
    expect(rungs).toMatchObject([
      { rung: 'fresh', outcome: 'failed', attempts: 1, cost_usd: expect.any(Number) },
      { rung: 'other', role: 'senior', cost_usd: null, tokens: 2200 },
      { rung: 'replan', outcome: 'split' },
    ]);
    expect((await shop.pilot('status')).stdout).toMatch(
      /waited .*\n.*a fresh try \(implementer\): failed; 1 attempt, \d+s, \$/,
    );
    expect(shop.read((await shop.status()).report.slice(shop.root.length + 1))).toContain(
      'a replan (designer): split the task',
    );
  });
});

itInSoak("goes on past a hopeless task on the designer's judgement, and the report says so", async () => {
  const shop = project({
    plan: planOf('**1-1**: Sell', '**1-2**: Ship', '**1-3**: Refund\n  - **Depends on**: 1-1'),
    config: { gate: { commands: ['test ! -e broken'], max_reworks: 0 }, recovery: { ladder: ['replan'] } },
    turns: [
      { task: '1-1', step: 'implement', ...breaks('first') },
      { step: 'replan', result: { summary: 'The API is gone.', independent: ['1-2', '1-3'] } },
    ],
  });
  expect(await exits(2, shop.run())).toContain('The designer: The API is gone.');
  expect((await shop.status()).tasks).toMatchObject([
    { state: 'stopped' },
    { state: 'done', ahead_of: ['1-1'] },
    { state: 'pending' },
  ]);
  expect((await reportOf(shop)).doubts).toContainEqual(
    expect.objectContaining({ task: '1-2', text: expect.stringContaining("designer's judgement") }),
  );

  shop.setScript([
    { step: 'rework', shell: 'rm broken' },
    { task: '1-1', step: 'implement', shell: 'touch sold' },
  ]);
  shop.git('checkout', '-q', 'plan-1-1-wip');
  shop.git('rm', '-q', 'broken');
  shop.git('commit', '-qm', 'Mend it');
  shop.git('checkout', '-q', 'main');
  await exits(0, shop.resume());
  expect(shop.filesOn('plan-1-3')).toEqual(expect.arrayContaining(['1-2.txt', '1-3.txt', 'first']));
});

itInSoak('gives agents what they need, and tells truly of what they did', async () => {
  const tests =
    'bad=0; for n in $(seq 2000); do if [ $n = 5 ] && [ -e broken ] && [ "$CI" ]; then echo "not ok $n - adds"; bad=1; else echo "ok $n - passes"; fi; done; exit $bad';
  const result = {
    summary: 'Added a cart.',
    decisions: ['Prices are in cents.'],
    commit_message: 'Add a cart\n\nCo-Authored-By: An Agent <agent@example.com>',
  };
  const objection = { ...requestChanges(), criteria: [{ number: 1, met: false, evidence: 'No note.' }] };
  const shop = project({
    files: { 'tests.sh': tests },
    config: {
      gate: { commands: ['sh tests.sh', 'test ! -e broken'] },
      sandbox: { setup: ['true set-up'] },
      max_reviews: 4,
    },
    turns: [
      {
        step: 'implement',
        shell: 'touch broken; echo "$CI" > z.js; seq 40000 > a.lock',
        result,
        expect_prompt: ['`true set-up`', 'No database', 'nohup'],
      },
      {
        step: 'rework',
        shell: 'rm broken; grep -c "^ok" "$(find "$PWD/.." -name gate-1.log)" >> z.js',
        result: { summary: 'Removed a file.' },
        expect_prompt: ['not ok 5 - adds', 'too long to show', '`test ! -e broken` failed'],
      },
      {
        step: 'review',
        result: objection,
        expect_prompt: ['- z.js (+2 -0)\n- a.lock (+40000 -0): generated, and not shown', '+1999', 'network is closed'],
      },
      {
        step: 'fix',
        shell: 'echo half > fix.js',
        expect_prompt: ['Too terse', 'Not met: Write a note', 'Prices are in cents.'],
      },
      {
        step: 'review',
        result: requestChanges({ repeats: true }),
        expect_prompt: 'since the last review\n\n```diff\ndiff --git a/fix.js',
      },
      {
        step: 'fix',
        result: { no_change_reason: 'It says enough.' },
        expect_prompt: 'An earlier fix did not settle this.',
      },
      { step: 'review', expect_prompt: 'It says enough.' },
    ],
  });
  await exits(0, shop.run());
  expect(stepsOf(shop).filter((step) => step.startsWith('fix'))).toEqual(['fix reviewer', 'fix implementer']);
  expect([shop.git('show', 'plan-1-1:z.js'), shop.subjects('main..plan-1-1').length]).toEqual(['true\n1999', 2]);
  expect(shop.git('log', '-1', '--format=%(trailers:keyonly,separator=%x20)', 'plan-1-1~')).toBe(
    'Co-Authored-By Pilot-Task Pilot-Model',
  );
  const { tasks, doubts } = await reportOf(shop);
  expect(tasks[0].summary).toBe('Added a cart. In a rework: Removed a file.');
  expect(doubts.filter(({ kind }) => kind === 'unmade')).toMatchObject([
    { text: 'The fix for review 2 was declined: It says enough.' },
  ]);
});

itInSoak('mends what the final review finds, on a branch of its own', async () => {
  const shop = project({
    plan: TWO_TASKS,
    config: { final_review: true },
    turns: [
      { step: 'final_review', result: requestChanges({ title: 'Never wired in' }) },
      { task: 'final-1', step: 'fix', shell: 'touch wired', expect_prompt: 'Never wired in' },
      { task: 'final-1', step: 'review', expect_prompt: 'Never wired in' },
    ],
  });
  await exits(0, shop.run());
  expect(shop.git('diff', '--name-only', 'plan-1-2', 'plan-final-1')).toBe('wired');
  // This project's gate runs no test, which is the only thing left to doubt.
  expect((await reportOf(shop)).doubts.map(({ kind }) => kind)).toEqual(['no_ledger', 'no_ledger', 'no_ledger']);
});

itInSoak('asks again for a review that used no tool or recommends nothing, then takes it and says so', async () => {
  const cue = { task: '1-1', playedBefore: 0 };
  const nit = { findings: [{ title: 'A name', options: [{ text: 'Rename it' }] }] };
  const turns = [
    { step: 'implement', shell: 'touch note' },
    { step: 'review', result: nit },
  ];
  const claude = scriptedModel(
    { turns },
    { ...cue, tool: 'claude', step: 'implement', defaultResult: defaultWorkResult() },
  );
  const codex = scriptedModel(
    { turns },
    { ...cue, tool: 'codex', step: 'review', defaultResult: defaultReviewResult(1) },
  );
  const vendor = createServer(
    (request, response) => void (request.url.includes('messages') ? claude : codex)(request, response),
  );
  await once(vendor.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void vendor.close());
  const paid = { auth: 'api-key', api_key_env: 'SHOP_KEY', base_url: `http://127.0.0.1:${vendor.address().port}` };
  const designer = { tool: 'claude', ...paid, api_key_env: 'NO_SUCH_KEY' };
  const roles = { implementer: { tool: 'claude', ...paid }, reviewer: { tool: 'codex', ...paid }, designer };
  const shop = project({ env: { SHOP_KEY: 'made-up-key' }, config: { roles } });

  const output = await exits(0, shop.pilot('run', 'plan.md'));
  expect(output).toMatch(/asked again: You passed the work without using a tool.*"A name" needs exactly one/s);
  expect(output).toContain(
    'A stuck task will not be replanned. The role designer has auth = "api-key", but NO_SUCH_KEY is not set.',
  );
  expect(stepsOf(shop)).toEqual(['implement implementer', 'review reviewer', 'review reviewer']);
  expect((await reportOf(shop)).doubts.map(({ kind }) => kind)).toEqual(['unexamined', 'no_ledger', 'deferred']);
});

itInSoak.each(['claude', 'codex'])(
  'takes %s through blips, a Retry-After, a 400 and a refusal, to an empty balance',
  async (tool) => {
    const blip = { step: 'implement', shell: 'echo more >> note.txt', fault: 'overloaded' };
    const shop = project({
      config: { roles: { implementer: { tool }, reviewer: { tool } }, recovery: { outage: '1m' } },
      turns: [
        ...[blip, blip, { ...blip, retry_after: '25s' }],
        { step: 'implement', fault: 'bad_request' },
        { step: 'implement', fault: 'refusal' },
        { step: 'implement', shell: 'echo last >> note.txt' },
        { step: 'review', fault: 'no_balance' },
        { step: 'review' },
      ],
    });
    expect(await exits(2, shop.run())).toContain('The account of reviewer has no balance left.');
    const [started, ended] = ['attempt_started', 'attempt_finished'].map(shop.events);
    expect(ended.map(({ outcome }) => outcome.failure?.cause ?? outcome.kind).join(' ')).toBe(
      'transient transient transient lost_conversation refusal worked balance',
    );
    expect(Date.parse(started[3].at)).toBeGreaterThanOrEqual(ended[2].outcome.failure.resetsAt);
    expect(ended.slice(0, 4).map(({ toolCalls }) => Math.sign(toolCalls))).toEqual([1, 1, 1, 0]);
    const conversations = shop.events('conversation_known').map(({ conversation }) => conversation);
    expect(conversations.slice(0, 6).map((id) => conversations.indexOf(id))).toEqual([0, 0, 0, 0, 4, 5]);
    await exits(0, shop.resume());
    expect(shop.git('show', 'plan-1-1:note.txt')).toBe('more\nmore\nmore\nlast');
  },
);

itInSoak('does a split task again when its box is unticked, and unticks it when a part is dropped', async () => {
  const split = { step: 'replan', result: { split: [{ title: 'List' }, { title: 'Pay' }] } };
  const shop = project({
    trackPlan: false,
    config: { gate: { commands: ['test ! -e broken'], max_reworks: 0 }, recovery: { ladder: ['replan'] } },
    turns: [{ task: '1-1', step: 'implement', ...breaks('first') }, split],
  });
  await exits(0, shop.run());
  shop.write({ 'plan.md': shop.read('plan.md').replace('[x]', '[ ]') });
  expect(await exits(2, shop.run())).toContain('1-1 is unticked');
  await exits(0, shop.run('-approve'));
  expect([shop.filesOn('plan-1-1-part2b').filter((path) => path.endsWith('.txt')), shop.read('plan.md')]).toEqual([
    ['1-1-part1b.txt', '1-1-part2b.txt'],
    expect.stringContaining('[x]'),
  ]);
  await exits(0, shop.pilot('drop', '1-1-part1b'));
  expect([shop.read('plan.md').includes('[x]'), (await shop.status()).tasks[0].state]).toEqual([false, 'dropped']);
});
