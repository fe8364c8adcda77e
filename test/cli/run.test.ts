import { chmodSync, cpSync, mkdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  exits,
  ONE_TASK,
  planOf,
  project,
  requestChanges,
  stepsOf,
  TWO_TASKS,
  WRITE_NOTE,
} from '../support/project.js';
import { itInSoak } from '../support/soak.js';

describe('a finished run', () => {
  it("stacks one branch per task, with the person's identity, the agent's message and the ticks", async () => {
    const shop = project({
      plan: TWO_TASKS,
      turns: [{ ...WRITE_NOTE, task: '1-1', result: { commit_message: 'Add the first note\u001b[2J' } }],
    });
    const { exitCode, all } = await shop.run();

    expect(exitCode, all).toBe(0);
    expect(all).toMatch(/Task 2 of 2: 1-2 +review +reviewer \(codex\)/);
    expect(all).toContain('echo note > $PILOT_TASK.txt');
    expect(all).not.toContain('\u001b');
    expect(shop.branches()).toEqual(['main', 'plan-1-1', 'plan-1-2', 'plan-base']);
    expect(shop.subjects('plan-base..plan-1-2')).toEqual(['Add the first note', 'Write another']);
    expect(shop.git('rev-parse', 'plan-1-2^')).toBe(shop.git('rev-parse', 'plan-1-1'));
    expect(shop.git('log', '-1', '--format=%an <%ae> %cn%n%b', 'plan-1-1')).toMatch(
      /^Test User <user@example.com> Test User\n.*scripted/s,
    );
    expect(shop.git('show', 'plan-1-1:plan.md')).toBe(TWO_TASKS.replace('[ ]', '[x]').trimEnd());
    expect(shop.read('plan.md')).toBe(TWO_TASKS);
    expect(await shop.status()).toMatchObject({
      plan: 'plan.md',
      state: 'awaiting_check',
      scripted: true,
      tasks: [
        { id: '1-1', title: 'Write a note', state: 'done', branch: 'plan-1-1' },
        { id: '1-2', state: 'done', branch: 'plan-1-2' },
      ],
      stops: [],
      report: join(shop.root, 'docs/private/plans/files/plan/report-1.html'),
    });

    expect((await shop.pilot('run')).exitCode).toBe(0);
    expect(stepsOf(shop)).toHaveLength(4);
    expect(shop.events('report_written')).toHaveLength(1);
  });

  it("keeps a dirty checkout's branch, index and files, and ticks an untracked plan in place", async () => {
    const plan = `\ufeff${ONE_TASK.replaceAll('\n', '\r\n')}`;
    const shop = project({ plan, trackPlan: false, files: { 'staged.txt': 'old\n' } });
    shop.git('switch', '--quiet', '--create', 'mine');
    shop.write({ 'staged.txt': 'staged\n', '.git/hooks/reference-transaction': '#!/bin/sh\ntouch hook-ran\n' });
    shop.git('add', 'staged.txt');
    shop.write({ 'staged.txt': 'edited again\n', 'untracked.txt': 'mine\n' });
    chmodSync(join(shop.root, '.git/hooks/reference-transaction'), 0o755);
    const look = () => ({
      status: shop.git('--no-optional-locks', 'status', '--porcelain', '--branch', '--untracked-files=all'),
      index: readFileSync(join(shop.root, '.git/index')),
      files: ['staged.txt', 'untracked.txt', 'README.md'].map((path) => [
        shop.read(path),
        statSync(join(shop.root, path)).mtimeMs,
      ]),
    });
    const before = look();

    const { exitCode, all } = await shop.run();

    expect(exitCode, all).toBe(0);
    expect(all).toContain('Agents will not see your uncommitted changes');
    expect(look()).toEqual(before);
    expect(shop.read('plan.md')).toBe(plan.replace('[ ]', '[x]'));
    expect(shop.git('show', 'plan-1-1:staged.txt')).toBe('old');
    expect(shop.filesOn('plan-1-1')).not.toContain('plan.md');
  });

  itInSoak("drops an agent's edits to the plan", async () => {
    const shop = project({
      turns: [{ step: 'implement', shell: 'echo note > note.txt; echo "- [x] all done" > plan.md' }],
    });
    await shop.run();
    expect(shop.git('show', 'plan-1-1:plan.md')).toBe(ONE_TASK.replace('[ ]', '[x]').trimEnd());
  });

  itInSoak('follows dependencies, and skips what the person ticked', async () => {
    const plan = `${planOf('**1-1**: Last\n  - **Depends on**: 1-2', '**1-2**: First\n  - **Depends on**: none')}- [x] **1-3**: Done\n`;
    const shop = project({ plan });
    await shop.run();
    expect(shop.subjects('main..plan-1-1')).toEqual(['First', 'Last']);
    expect((await shop.status()).tasks[2]).toMatchObject({ state: 'done', branch: null });
  });
});

describe('the gate and the reviews', () => {
  itInSoak(
    "hands a failure back to the implementer's conversation, and keeps the rejected tree off the branch",
    async () => {
      const shop = project({
        config: { gate: { commands: ['test ! -e broken || { echo "the till is broken"; exit 3; }'] } },
        turns: [
          { step: 'implement', shell: 'echo note > note.txt; touch broken', result: { summary: 'All tests pass.' } },
          { step: 'rework', expect_prompt: ['the till is broken\n', 'exit code 3'], shell: 'rm broken' },
        ],
      });
      const { exitCode, all } = await shop.run();

      expect(exitCode, all).toBe(0);
      const [implement, rework, review] = shop.events('conversation_known').map(({ conversation }) => conversation);
      expect(rework).toBe(implement);
      expect(review).not.toBe(implement);
      expect(shop.git('log', '--format=', '--name-only', 'main..plan-1-1').split('\n')).toEqual([
        'note.txt',
        'plan.md',
      ]);
    },
  );

  itInSoak('rotates reviewers, has each make its own fixes, and labels the last fix unreviewed', async () => {
    const roles = { implementer: { tool: 'claude' }, first: { tool: 'codex' }, second: { tool: 'claude' } };
    const shop = project({
      config: { roles, reviewers: ['first', 'second'] },
      turns: [
        { step: 'review', shell: 'touch scribble', result: requestChanges() },
        {
          step: 'review',
          expect_prompt: 'Too terse',
          result: { ...requestChanges({ title: 'A typo' }), verdict: 'comment' },
        },
        { step: 'fix', expect_prompt: 'Chosen: Say more', shell: 'echo more >> 1-1.txt' },
      ],
    });
    const { exitCode, all } = await shop.run();

    expect(exitCode, all).toBe(0);
    expect(stepsOf(shop)).toEqual([
      'implement implementer',
      'review first',
      'fix first',
      'review second',
      'fix second',
    ]);
    expect(shop.subjects('main..plan-1-1')).toHaveLength(3);
    expect(shop.git('show', 'plan-1-1:1-1.txt')).toBe('note\nmore\nmore');
    expect(shop.filesOn('plan-1-1')).not.toContain('scribble');
    expect(shop.read('docs/private/reviews/plan-1-1-001.md')).toContain('- [x] Say more (recommended)');
    expect((await shop.status()).tasks[0].labels).toEqual(['unreviewed']);
  });

  itInSoak(
    'takes a review that skips a criterion or breaks the schema as a failed attempt, and an unmet criterion as a request for changes',
    async () => {
      const shop = project({
        plan: planOf('**1-1**: Write a note\n  - It is polite'),
        turns: [
          { step: 'review', result: { criteria: [{ number: 1 }] } },
          { step: 'review', expect_prompt: 'left out these criteria: 2', result: { verdict: 'fine by me' } },
          { step: 'review', result: { criteria: [{ number: 1 }, { number: 2, met: false, evidence: 'It is rude.' }] } },
          { step: 'review' },
          { step: 'fix', expect_prompt: 'It is rude.', shell: 'echo please >> 1-1.txt' },
        ],
      });
      const { exitCode, all } = await shop.run();

      expect(exitCode, all).toBe(0);
      const outcomes = shop.events('attempt_finished').map(({ outcome }) => outcome.result?.verdict ?? outcome.kind);
      expect(outcomes).toEqual(['worked', 'failed', 'failed', 'request_changes', 'worked', 'approve']);
    },
  );

  itInSoak(
    "runs setup once for the gate, again when its inputs change, and keeps its folders out of the task's files",
    async () => {
      const shop = project({
        plan: planOf('**1-1**: One', '**1-2**: Two', '**1-3**: Three'),
        files: { 'deps.txt': 'v1\n' },
        config: {
          sandbox: {
            setup: ['! grep bad deps.txt && mkdir -p installed && cp deps.txt installed/'],
            setup_inputs: ['deps.txt'],
          },
          gate: { commands: ['cmp deps.txt installed/deps.txt && test ! -e installed/used && touch installed/used'] },
        },
        turns: [
          { task: '1-3', step: 'implement', shell: 'test -e installed/deps.txt && echo bad > deps.txt' },
          { step: 'rework', expect_prompt: 'The setup command', shell: 'echo v2 > deps.txt' },
        ],
      });
      const { exitCode, all } = await shop.run();

      expect(exitCode, all).toBe(0);
      expect(shop.events('gate_finished').map(({ result }) => result.passed)).toEqual([true, true, false, true]);
      expect(shop.events('gate_finished')[1].result.commands[0].log).toMatch(/command-1\.log$/);
      expect(shop.filesOn('plan-1-3').filter((path) => path.startsWith('installed'))).toEqual([]);
    },
  );
});

describe('starting again', () => {
  itInSoak('finds a moved plan, and gives another plan of the same file name a run of its own', async () => {
    const shop = project({ trackPlan: false });
    await shop.run();
    mkdirSync(join(shop.root, 'done'));
    renameSync(join(shop.root, 'plan.md'), join(shop.root, 'done/plan.md'));

    expect((await shop.start(['run', 'plan.md'], join(shop.root, 'done'))).exitCode).toBe(0);
    expect(await shop.status()).toMatchObject({ plan: 'done/plan.md', state: 'awaiting_check' });

    shop.write({ 'plan.md': ONE_TASK });
    await exits(0, shop.run());
    expect(await shop.status()).toMatchObject({ plan: 'plan.md', tasks: [{ branch: 'plan.2-1-1' }] });
    expect((await shop.pilot('status', 'done/plan.md')).stdout).toContain(' plan-1-1');
  });

  itInSoak('keeps two checkouts of one project apart, and refuses a copy of a run', async () => {
    const shop = project({ files: { broken: '' } });
    const [second, copy] = ['second', 'copy'].map((name) => join(shop.dir, name));
    const runIn = (root: string) => shop.start(['run', 'plan.md', '--script', shop.script], root);
    cpSync(shop.root, second, { recursive: true });
    await shop.run();
    cpSync(shop.root, copy, { recursive: true });
    await runIn(second);

    expect(JSON.parse(shop.read('../second/tmp/koryluspilot/plan/state.json')).name).toBe('plan.2');
    expect(await runIn(copy)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('share their sandboxes') });
  });

  itInSoak(
    'changes nothing for a -restart that fails, and else goes on as NAME.2, without the scripted ticks, and keeps the old branches',
    async () => {
      const shop = project({ trackPlan: false });
      await shop.run();
      const first = shop.git('rev-parse', 'plan-1-1');
      const journal = shop.read('tmp/koryluspilot/plan/journal.jsonl');
      shop.setConfig({ base_branch: 'mian' });
      expect(await shop.run('-restart')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('mian') });
      expect([shop.read('tmp/koryluspilot/plan/journal.jsonl'), shop.read('plan.md')]).toEqual([
        journal,
        expect.stringContaining('[x]'),
      ]);
      shop.setConfig();
      const { exitCode, all } = await shop.run('-restart');

      expect(exitCode, all).toBe(0);
      expect(shop.branches()).toEqual(['main', 'plan-1-1', 'plan-base', 'plan.2-1-1', 'plan.2-base']);
      expect(shop.git('rev-parse', 'plan-1-1')).toBe(first);
      expect(shop.has('tmp/koryluspilot/.archive/plan/journal.jsonl')).toBe(true);
    },
  );
});
