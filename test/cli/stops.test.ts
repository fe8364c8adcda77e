import { execa } from 'execa';
import { describe, expect } from 'vitest';
import {
  ONE_TASK,
  PILOT,
  type Project,
  planOf,
  project,
  requestChanges,
  stepsOf,
  TWO_TASKS,
  WRITE_NOTE,
} from '../support/project.js';
import { describeWithEngine } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

const BREAK = { step: 'implement', shell: 'echo note > note.txt; touch broken' };
const ESCALATE = {
  status: 'escalated',
  escalations: [{ question: 'Blue or green?', options: ['Blue', 'Green'], recommended: 'Blue' }],
};

/** The run must stop for this reason, and say the same on the terminal as in `status`. */
async function stopsAs(reason: string, shop: Project, running = shop.run()) {
  const { exitCode, all, stdout } = await running;
  expect(exitCode, all).toBe(2);
  const { state, stops } = await shop.status();
  expect([state, stops[0].reason]).toEqual(['stopped', reason]);
  const account = stdout.slice(stdout.indexOf('Stopped'));
  expect(account).toMatch(/Ways out:.+Resume with:\n {2}pilot run/s);
  expect(account.endsWith(stops[0].resume)).toBe(true);
  expect((await shop.pilot('status')).stdout).toContain(account);
  return { ...stops[0], account };
}

async function finishes(running: ReturnType<Project['resume']>) {
  const { exitCode, all } = await running;
  expect(exitCode, all).toBe(0);
  return all;
}

describe('each stop is cleared by its printed command', () => {
  itInSoak('plan_changed and config_changed, which a tick or new line ends do not cause', async () => {
    const shop = project({ plan: TWO_TASKS, turns: [{ step: 'implement', result: ESCALATE }, WRITE_NOTE] });
    await stopsAs('escalated', shop);
    const reworded = TWO_TASKS.replace('Write a note', 'Write a poem');
    shop.write({ 'plan.md': reworded });
    expect((await stopsAs('plan_changed', shop)).account).toContain('+- [ ] **1-1**: Write a poem');
    expect((await shop.resume()).stdout).toMatch(/Approved in plan.md.+-- \[ \] \*\*1-1\*\*: Write a note.+escalated/s);

    shop.setConfig({ max_reviews: 2 });
    expect((await stopsAs('config_changed', shop)).account).toContain('+max_reviews = 2');
    expect((await shop.resume()).stdout).toContain('escalated');

    shop.setScript([{ ...WRITE_NOTE, expect_prompt: 'Write a poem' }]);
    shop.write({
      'plan.md': reworded.replace('[ ] **1-2', '[x] **1-2').replaceAll('\n', '\r\n'),
      'koryluspilot.toml': shop.read('koryluspilot.toml').replaceAll('\n', '\r\n'),
    });
    await finishes(shop.resume());
    expect(shop.branches()).toEqual(['main', 'plan-1-1', 'plan-base']);
  });

  itInSoak('base_broken, before any agent, after which the red command blocks only once it has passed', async () => {
    const shop = project({
      plan: planOf('**1-1**: One', '**1-2**: Mend', '**1-3**: Break'),
      files: { broken: '' },
      turns: [
        { task: '1-2', step: 'implement', shell: 'rm broken' },
        { task: '1-3', ...BREAK },
        { step: 'rework', shell: 'rm broken' },
      ],
    });
    await stopsAs('base_broken', shop);
    expect(stepsOf(shop)).toEqual([]);
    expect(await finishes(shop.resume())).toContain('as it did on the base');
    expect(shop.events('gate_finished').map(({ result }) => result.passed)).toEqual([true, true, false, true]);
  });

  itInSoak('base_broken, for a setup, which passes no gate until a task has mended it', async () => {
    const shop = project({
      config: { sandbox: { runtime: 'host', setup: ['test -e manifest'], setup_inputs: ['manifest'] } },
      turns: [WRITE_NOTE, { step: 'rework', shell: 'echo one > manifest' }],
    });
    await stopsAs('base_broken', shop);
    await finishes(shop.resume());
    expect(shop.events('gate_finished').map(({ result }) => result.passed)).toEqual([false, true]);
  });

  itInSoak('base_broken, by a commit that mends the base', async () => {
    const shop = project({ files: { broken: '' } });
    await stopsAs('base_broken', shop);
    shop.git('rm', '--quiet', 'broken');
    shop.git('commit', '--quiet', '--message', 'Mend');
    await finishes(shop.pilot('run'));
    expect(shop.git('rev-parse', 'plan-base')).toBe(shop.git('rev-parse', 'main'));
  });

  itInSoak('protected_area, which -approve does not waive, and whose waiver lapses with the content', async () => {
    const shop = project({
      config: { protected: [{ name: 'db', paths: ['db/**'] }] },
      turns: [
        { step: 'implement', shell: 'mkdir db; echo one > db/schema.sql' },
        { step: 'review', result: { ...requestChanges(), verdict: 'comment' } },
        { step: 'fix', shell: 'echo two >> db/schema.sql' },
      ],
    });
    const first = await stopsAs('protected_area', shop);
    expect(first).toMatchObject({
      task: '1-1',
      step: 'gate',
      role: 'implementer',
      findings: [{ check: 'protected_area', path: 'db/schema.sql' }],
    });
    await stopsAs('protected_area', shop, shop.run('-approve'));
    expect(await shop.run('-allow=nope')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(first.findings[0].id),
    });

    const second = await stopsAs('protected_area', shop, shop.resume());
    expect(second.findings[0].id).not.toBe(first.findings[0].id);
    await finishes(shop.resume());
    expect(shop.read('docs/private/plans/files/plan/report-1.html')).toMatch(
      new RegExp(`Waived by you.+${second.findings[0].id}`),
    );
  });

  itInSoak('gate_finding, for a justification that the reviewer passes over', async () => {
    const shop = project({ turns: [{ step: 'implement', result: { no_change_reason: 'It is there already.' } }] });
    expect(await stopsAs('gate_finding', shop)).toMatchObject({
      step: 'review',
      account: expect.stringContaining('It is there already.'),
    });
    await finishes(shop.resume());
  });

  itInSoak('gate_failed, with a note that survives a crash', async () => {
    const shop = project({
      config: { gate: { commands: ['test ! -e broken'], max_reworks: 1 } },
      turns: [BREAK, { step: 'rework' }, { step: 'rework', fault: 'hang' }],
    });
    expect((await stopsAs('gate_failed', shop)).account).toContain('`test ! -e broken` failed with exit code 1');
    const killed = shop.run('-note=Remove the file');
    await expect.poll(() => stepsOf(shop).length, { timeout: 60_000 }).toBe(3);
    killed.kill('SIGKILL');
    await killed;
    shop.setScript([{ step: 'rework', expect_prompt: 'Remove the file', shell: 'rm broken' }]);
    await finishes(shop.pilot('run'));
  });

  itInSoak.each([
    [
      'escalated',
      [
        { step: 'implement', result: ESCALATE },
        { ...WRITE_NOTE, expect_prompt: 'escalation has been seen' },
      ],
    ],
    ['agent_failed', [...Array(3).fill({ step: 'implement', fault: 'no_result' }), WRITE_NOTE]],
    ['auth', [{ step: 'review', fault: 'unauthorized' }, { step: 'review' }]],
  ])('%s', async (reason, turns) => {
    const shop = project({ turns });
    await stopsAs(reason, shop);
    await finishes(shop.resume());
    expect(shop.branches()).toEqual(['main', 'plan-1-1', 'plan-base']);
  });

  itInSoak('timeout', async () => {
    const shop = project({
      config: { limits: { step: '15s' } },
      turns: [{ step: 'implement', fault: 'hang' }, WRITE_NOTE],
    });
    await stopsAs('timeout', shop);
    await finishes(shop.resume());
  });

  itInSoak('review_question, by a tick in a Japanese review, also when it is raised again', async () => {
    const options = [{ text: '青にする', recommended: true }, { text: '緑にする' }, { text: '後で', defers: true }];
    const shop = project({
      plan: '## タスクリスト\n\n- [ ] **1-1**: メモを書く\n',
      turns: [
        { step: 'review', result: requestChanges({ title: '色', needs_human: true, options }) },
        {
          step: 'review',
          result: {
            ...requestChanges({ title: 'まだ色', needs_human: true, repeats: true, options }),
            verdict: 'comment',
          },
        },
        { step: 'fix', expect_prompt: 'Chosen: 緑にする', shell: 'echo green >> 1-1.txt' },
      ],
    });
    const tick = (number: number, option: string) => {
      const path = `docs/private/reviews/plan-1-1-00${number}.md`;
      shop.write({ [path]: shop.read(path).replace(`[ ] ${option}`, `[x] ${option}`) });
    };
    await stopsAs('review_question', shop);
    const first = 'docs/private/reviews/plan-1-1-001.md';
    const whole = shop.read(first);
    shop.write({ [first]: 'Green.' });
    expect((await stopsAs('review_question', shop)).account).toContain('cannot be matched');
    shop.write({ [first]: whole });
    tick(1, '緑にする');
    expect((await stopsAs('review_question', shop, shop.resume())).account).toContain('raised again');
    tick(2, '今回は見送る');
    await finishes(shop.resume());
    expect(shop.read('docs/private/plans/files/plan/report-1.html')).toMatch(/Deferred findings.+まだ色/);
  });

  itInSoak('human_task, once it is ticked', async () => {
    const shop = project({ plan: planOf('**1-1**: Sign the lease\n  - **Assignee**: human', '**1-2**: Move in') });
    await stopsAs('human_task', shop);
    await stopsAs('human_task', shop, shop.resume());
    shop.write({ 'plan.md': shop.read('plan.md').replace('[ ]', '[x]') });
    await finishes(shop.resume());
    expect(shop.branches()).toEqual(['main', 'plan-1-2', 'plan-base']);
  });

  itInSoak("conflict, when the person has taken the task's branch name", async () => {
    const shop = project({ turns: [{ step: 'implement', result: ESCALATE }, WRITE_NOTE] });
    await shop.run();
    shop.git('branch', 'plan-1-1');
    await stopsAs('conflict', shop);
    shop.git('branch', '--move', 'plan-1-1', 'mine');
    await finishes(shop.resume());
  });
});

describe("the person's own edits", () => {
  const commitOnWip = (shop: Project, files: Record<string, string>) => {
    shop.git('switch', '--quiet', 'plan-1-1-wip');
    shop.git('rm', '--quiet', 'broken');
    shop.write(files);
    shop.git('add', '--all');
    shop.git('commit', '--quiet', '--message', 'My fix');
  };
  const inShell = (shop: Project, input: string) =>
    execa(process.execPath, [PILOT, 'shell'], { cwd: shop.root, env: shop.env, extendEnv: false, input });
  const stopped = async (runtime: 'host' | 'docker' = 'host') => {
    const shop = project({
      runtime,
      config: { gate: { commands: ['test ! -e broken'], max_reworks: 0 } },
      turns: [BREAK],
    });
    expect((await stopsAs('gate_failed', shop)).account).toContain('commit on plan-1-1-wip');
    return shop;
  };

  itInSoak('stand as they are on the wip branch, which pilot leaves alone, and are told of truly', async () => {
    const shop = project({
      files: { 'old.test.js': 'it("sells tapes", () => {});\n' },
      config: { gate: { commands: ['test ! -e broken'], max_reworks: 0 } },
      turns: [
        { ...BREAK, result: { summary: 'I could not fix it.' } },
        { step: 'review', expect_prompt: ['Mended by hand, in broken, old.test.js', 'do not undo it'] },
      ],
    });
    await stopsAs('gate_failed', shop);
    commitOnWip(shop, { 'old.test.js': '' });
    const mine = shop.git('rev-parse', 'HEAD');
    expect(shop.read('plan.md')).toBe(ONE_TASK);
    await finishes(shop.resume());

    expect(stepsOf(shop)).toEqual(['implement implementer', 'review reviewer']);
    expect([shop.git('show', 'plan-1-1:old.test.js'), shop.git('rev-parse', 'plan-1-1-wip')]).toEqual(['', mine]);
    const { tasks, doubts } = JSON.parse(shop.read('docs/private/plans/files/plan/report-1.json'));
    const told = 'Mended by hand, in broken, old.test.js: "My fix".';
    expect([tasks[0].summary, shop.git('log', '-1', '--format=%b', 'plan-1-1')]).toEqual([
      told,
      expect.stringContaining(told),
    ]);
    expect(doubts.filter(({ kind }) => kind === 'by_hand').map(({ text }) => text)).toEqual([
      expect.stringContaining('test_removed old.test.js'),
      told,
    ]);
  });

  itInSoak('are a conflict when both the branch and the shell changed, and neither is lost', async () => {
    const shop = await stopped();
    await inShell(shop, 'mv broken from-shell');
    commitOnWip(shop, { 'from-branch': '' });
    shop.git('switch', '--quiet', 'main');
    await stopsAs('conflict', shop, shop.resume());
    await finishes(shop.resume());
    expect(shop.filesOn('plan-1-1')).toContain('from-branch');
    expect(shop.filesOn('plan-1-1-shell')).toContain('from-shell');
  });

  describeWithEngine('in a container', () => {
    itInSoak('go through the gate from `pilot shell`', async () => {
      const shop = await stopped('docker');
      await inShell(shop, 'mv broken mended');
      await finishes(shop.resume());
      expect(shop.filesOn('plan-1-1')).toContain('mended');
      expect(stepsOf(shop)).toEqual(['implement implementer', 'review reviewer']);
    });
  });
});
