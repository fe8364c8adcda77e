// Has a built release make the runs that later versions must finish, and list its own interface.
// Usage: node test/release/make-fixtures.mjs PATH_OF_THE_BUILT_RELEASE
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stringify } from 'smol-toml';
import { interfaceOf } from './interface.mjs';
import { FIXTURES, readJson, workspace } from './workspace.mjs';

assert(process.argv[2], 'Give the path of a built release.');
const release = resolve(process.argv[2]);
const out = join(FIXTURES, readJson(release, 'package.json').version);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'release-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
mkdirSync(out, { recursive: true });

const WRITE_NOTE = { step: 'implement', shell: 'echo note > $PILOT_TASK.txt' };
const ASK = {
  step: 'implement',
  result: { status: 'escalated', escalations: [{ question: 'Blue or green?', recommended: 'Blue' }] },
};
const finding = (more) => ({ title: 'Too terse', options: [{ text: 'Say more', recommended: true }], ...more });
const apart = (title) => `${title}\n  - **Depends on**: none`;

/** A new repository with these tasks. */
function open(titles, turns = [], config = {}) {
  const shop = workspace(release, mkdtempSync(join(scratch, 'run-')));
  const tasks = titles.map((title, index) => `- [ ] **1-${index + 1}**: ${title}\n`).join('');
  const exits = async (code, ...args) => {
    const { exitCode, all } = await shop.pilot(...args);
    assert.equal(exitCode, code, all);
  };
  const commit = (files) => {
    shop.write(files);
    shop.git('add', ...Object.keys(files));
    shop.git('commit', '--quiet', '--message', `Add ${Object.keys(files).join(', ')}`);
  };
  shop.git('init', '--quiet', '--initial-branch=main');
  shop.setScript([...turns, { ...WRITE_NOTE, result: { verification_items: [{ title: 'Read the note' }] } }]);
  commit({
    'plan.md': `# A plan\n\n## Tasks\n\n${tasks}`,
    'koryluspilot.toml': stringify({
      project: 'shop',
      final_review: false,
      roles: { implementer: { tool: 'claude' }, reviewer: { tool: 'codex' } },
      gate: { commands: ['test ! -e broken'], max_reworks: 0 },
      limits: { retry_delay: '50ms' },
      sandbox: { runtime: 'host' },
      ...config,
    }),
  });
  return {
    ...shop,
    exits,
    commit,
    run: (code, ...flags) => exits(code, 'run', 'plan.md', '--script', '../script.toml', ...flags),
    answer: (form) =>
      shop.serving(async (url) => {
        const response = await fetch(url, { method: 'POST', body: new URLSearchParams({ version: '1', ...form }) });
        assert(response.ok, await response.text());
      }),
    async store(name, reasons = []) {
      assert.deepEqual((await shop.status()).stops.map(({ reason }) => reason).sort(), reasons.sort(), name);
      await shop.store(join(out, `${name}.tar.gz`));
      console.log(`Stored ${name}.`);
    },
  };
}

const STORIES = {
  async finished() {
    const shop = open(['Write a note'], [], { final_review: true });
    await shop.run(0);
    await shop.store('finished');
    await shop.answer({ 'status:task/1-1/1': 'ng', 'comment:task/1-1/1': 'The ink is green' });
    await shop.store('verdict');
  },

  async lanes() {
    const review = (task, verdict, more) => ({ task, step: 'review', result: { verdict, findings: [finding(more)] } });
    const shop = open(
      ['Break the build', 'Touch the area', 'Ask', 'Make the reviewer ask', 'Never please'].map(apart),
      [
        { task: '1-1', step: 'implement', shell: `${WRITE_NOTE.shell}; touch broken` },
        { task: '1-3', ...ASK },
        review('1-4', 'request_changes', { needs_human: true }),
        review('1-5', 'request_changes'),
        { step: 'fix', shell: 'echo more >> $PILOT_TASK.txt' },
      ],
      { max_reviews: 1, protected: [{ name: 'db', paths: ['1-2.txt'] }] },
    );
    await shop.run(2, '--jobs=2');
    await shop.store('lanes', ['gate_failed', 'protected_area', 'escalated', 'review_question', 'review_limit']);
  },

  async budget() {
    const shop = open(['Write a note'], [{ ...WRITE_NOTE, usage: { weekly: 20 } }], { limits: { budget_usd: 0.0001 } });
    await shop.run(2);
    await shop.store('budget', ['budget']);
  },

  async 'plan-changed'() {
    const shop = open(['Write a note']);
    await shop.run(0);
    shop.write({ 'plan.md': `${shop.read('plan.md')}- [ ] **1-2**: Write a poem\n` });
    await shop.run(2);
    await shop.store('plan-changed', ['plan_changed']);
  },

  async 'keep-going'() {
    const question = { verdict: 'comment', findings: [finding({ needs_human: true })] };
    const shop = open(['Ask, and touch the area'], [ASK, { step: 'review', result: question }], {
      protected: [{ name: 'db', paths: ['1-1.txt'] }],
    });
    await shop.run(2, '--keep-going');
    await shop.store('keep-going', ['escalated', 'protected_area', 'review_question']);
  },

  async restacked() {
    const shop = open(['Write a note', 'Write another']);
    await shop.run(0);
    shop.commit({ 'base.txt': 'The base has moved.\n' });
    await shop.exits(0, 'sync');
    await shop.exits(0, 'redo', '1-1', '--note=In verse');
    await shop.store('restacked');
  },

  async answered() {
    const shop = open(['Write a note', 'Ask'].map(apart), [{ task: '1-2', ...ASK }]);
    await shop.run(2);
    await shop.answer({ partial: '1', 'note:0': 'Green, please', 'fate:1-1:0': 'drop' });
    await shop.store('answered', ['escalated']);
  },
};

// What a release has stored is never made again.
const missing = Object.entries(STORIES).filter(([name]) => !existsSync(join(out, `${name}.tar.gz`)));
for (const { reason } of await Promise.allSettled(missing.map(([, story]) => story()))) {
  if (reason === undefined) continue;
  console.error(reason);
  process.exitCode = 1;
}
if (!process.exitCode && !existsSync(join(out, 'interface.txt'))) {
  const facts = await interfaceOf(release, out, mkdtempSync(join(scratch, 'interface-')));
  writeFileSync(join(out, 'interface.txt'), `${facts.join('\n')}\n`);
}
