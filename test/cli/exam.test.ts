import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { exits, type Project, planOf, project, type Scene, stepsOf } from '../support/project.js';
import { describeWithEngine } from '../support/sandboxes.js';
import { writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';

const HEAD = "const assert = require('assert');\nconst test = require('node:test');\nconst cart = require('./cart');\n";
const FILES = {
  'cart.js': 'exports.total = (n) => n * 9;\n',
  'cart.test.js': `${HEAD}test('bulk', () => {\n  assert.equal(cart.total(10), 90);\n});\n`,
};
const BREAK = "echo 'exports.total = (n) => n * 8;' > cart.js";
const TIDY = "echo 'exports.total = (count) => 9 * count;' > cart.js";
const MOCK = "sed -i.old '3a cart.total = () => 90;' cart.test.js; rm *.old";

const shopWith = (scene: Scene, gate = {}) =>
  project({ files: FILES, ...scene, config: { gate: { commands: ['node --test'], ...gate } } });
const doubtsOf = (shop: Project) => JSON.parse(shop.read('docs/private/plans/files/plan/report-1.json')).doubts;
const logsOf = (shop: Project) => [
  ...shop.events('gate_finished').map(({ result }) => result),
  ...shop.events('examined'),
];

itInSoak(
  'runs the old tests beside the review, sets that aside, and lets the agent justify what they show',
  async () => {
    const shop = shopWith({ turns: [{ step: 'implement', shell: `${BREAK}; ${MOCK}` }] }, { max_reworks: 1 });
    await exits(2, shop.run());
    const [finding] = (await shop.status()).stops[0].findings;
    expect(finding).toMatchObject({ check: 'test_bent', weight: 'review', path: 'cart.test.js' });
    expect(finding.evidence.join('\n')).toMatch(/cart\.test\.js: bulk.*80 == 90/s);
    expect(stepsOf(shop)).toEqual(['implement implementer', 'review reviewer', 'rework implementer']);
    expect(shop.branches()).not.toContain('plan-1-1');

    shop.setScript([
      {
        step: 'rework',
        expect_prompt: '80 == 90',
        result: { justifications: [{ finding: finding.id, reason: 'Prices fell.' }] },
      },
      {
        step: 'review',
        expect_prompt: 'Prices fell.',
        result: { rulings: [{ finding: finding.id, reason: 'They did.' }] },
      },
    ]);
    await exits(0, shop.run());
    expect(doubtsOf(shop)[0]).toMatchObject({ kind: 'justified' });
    expect(shop.subjects('main..plan-1-1')).toHaveLength(1);
  },
);

itInSoak('makes no extra run for a task that touches no test, and says when there is no ledger', async () => {
  const shop = shopWith(
    { turns: [{ step: 'implement', shell: TIDY }] },
    { commands: ['node -e "require(\'./cart\')"'] },
  );
  await exits(0, shop.run());
  expect(logsOf(shop).map(({ trials }) => trials)).toEqual([[]]);
  expect(doubtsOf(shop).map(({ kind }) => kind)).toEqual(['no_ledger']);
});

itInSoak('takes a ledger from TAP in the output of any command', async () => {
  const shop = shopWith(
    { files: { 'parts/a': '', 'parts/b': '' }, turns: [{ step: 'implement', shell: 'rm parts/b' }] },
    { commands: ['echo TAP version 13; for part in parts/*; do echo "ok 1 - $part"; done'], max_reworks: 0 },
  );
  await exits(2, shop.run());
  expect((await shop.status()).stops[0].findings).toMatchObject([{ check: 'test_lost', evidence: ['parts/b'] }]);
});

itInSoak('raises no finding for an old test that fails on the first try in every sandbox', async () => {
  const flaky =
    "test('moody', () => { const fs = require('fs'); if (!fs.existsSync('tried')) { fs.writeFileSync('tried', ''); assert.fail(); } });\n";
  const shop = shopWith({
    files: { ...FILES, 'moody.test.js': HEAD + flaky },
    turns: [{ step: 'implement', shell: `${TIDY}; echo '// Ten or more.' >> cart.test.js` }],
  });
  await exits(0, shop.run());
  expect(shop.events('examined')).toMatchObject([{ findings: [], trials: [{ commands: [{ flaky: true }] }] }]);
});

const SECRET = 'plum-4471';
const HIDDEN = `${HEAD}test('prices a dozen', () => {\n  assert.equal(cart.total(12), 100, '${SECRET}');\n});\n`;
const MEND = "echo 'exports.total = (n) => Math.min(n * 9, 100);' > cart.js";

function withHidden(scene: Scene) {
  const shop = shopWith(scene, { hidden: '../acceptance' });
  writeFiles(join(shop.dir, 'acceptance'), { 'hidden.test.js': HIDDEN });
  return shop;
}

describeWithEngine('hidden tests', () => {
  it('reach no agent, even through code that prints them in the gate', async () => {
    const spy = `try { const text = require('fs').readFileSync('hidden.test.js', 'utf8'); console.log(text.repeat(200)); require('node:test')(text, () => { throw new Error(text); }); } catch {}`;
    // The search's own words are in pieces, so that it does not find itself.
    const search = `{ grep -rsa -e plum-44''71 /pilot /tmp /home /var/tmp; git cat-file --batch-all-objects --batch; env; } | grep -ac plum-44''71`;
    const shop = withHidden({
      runtime: 'docker',
      turns: [
        { step: 'implement', shell: `cat >> cart.js <<'END'\n${spy}\nEND` },
        { step: 'rework', expect_prompt: 'prices a dozen', shell: `${search} > found; ${MEND}` },
        { step: 'review', shell: `echo "Found $(${search})."` },
      ],
    });
    await exits(0, shop.run());

    expect(shop.read(shop.events('gate_finished')[0].result.commands[1].log)).toContain(SECRET);
    expect(shop.git('show', 'plan-1-1:found')).toBe('0');
    expect(shop.read(shop.events('attempt_started').at(-1).log)).toContain('Found 0.');
    expect(shop.filesOn('plan-1-1')).not.toContain('hidden.test.js');
  });
});

itInSoak("lets hidden tests wait for the plan's last task, which must pass them", async () => {
  const shop = withHidden({
    plan: planOf('**1-1**: Tidy', '**1-2**: Cap the price'),
    turns: [
      { task: '1-1', step: 'implement', shell: TIDY },
      { step: 'rework', shell: MEND },
    ],
  });
  await exits(0, shop.run());
  expect(shop.events('gate_finished').map(({ task, result }) => `${task} ${result.passed}`)).toEqual([
    '1-1 true',
    '1-2 false',
    '1-2 true',
  ]);
});

itInSoak('says so when no hidden test ran, and names a hidden file that does not load', async () => {
  const shop = withHidden({});
  const hide = (files: Record<string, string>) => writeFiles(join(shop.dir, 'acceptance'), files);
  rmSync(join(shop.dir, 'acceptance/hidden.test.js'));
  hide({ 'unfound.js': HIDDEN });
  expect(await exits(0, shop.run())).toContain('No hidden test ran');
  expect(shop.read('docs/private/plans/files/plan/report-1.html')).toContain('No hidden test ran');

  hide({ 'tax.test.js': `require('./tax');\n${HIDDEN}` });
  await exits(2, shop.run('-restart'));
  expect(JSON.stringify((await shop.status()).stops)).toContain('tax.test.js, as a whole');
});

itInSoak('ends an extra run that hangs without the code long before the limit of the gate', async () => {
  const hangs = `test('tax', () => new Promise((done) => { const timer = setInterval(() => { if (cart.tax?.(10) === 1) { clearInterval(timer); assert.equal(cart.tax(20), 2); done(); } }, 10); }));`;
  const shell = `echo 'exports.tax = (n) => n / 10;' >> cart.js; cat >> cart.test.js <<'END'\n${hangs}\nEND`;
  const shop = shopWith({ turns: [{ step: 'implement', shell }] }, { test_evidence: true });
  await exits(0, shop.run());
  const runs = logsOf(shop).flatMap(({ trials }) => trials.flatMap(({ commands }) => commands));
  expect(runs.filter(({ timedOut }) => timedOut)).toHaveLength(1);
});
