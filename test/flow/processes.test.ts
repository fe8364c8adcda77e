import { chmodSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { ROLES } from '../../src/flow/state.js';
import { PILOT } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { check, FILES, FLOW, finding, flowScene, headerOf, PLAN, planOf, review } from './scene.js';

const AGENT = fileURLToPath(new URL('agent.mjs', import.meta.url));
const TWO_TASKS = planOf('**1-1**: 一', '**1-2**: 二');

itInSoak('takes three agents through a request for changes to the end, and then to a second report', async () => {
  const shop = flowScene();
  writeFiles(shop.dir, { 'bin/pilot': `#!/bin/sh\nexec '${process.execPath}' '${PILOT}' "$@"\n` });
  chmodSync(join(shop.dir, 'bin/pilot'), 0o755);
  shop.env.PATH = `${shop.dir}/bin:${shop.env.PATH}`;
  const checks = { '1-1': [check('一覧'), check('詳細')], 'fb1-1': [check('並び順')] };
  const reviews: Record<string, object> = {
    'reviewer-codex': { '1-1': review('Request Changes', finding()), 'fb1-1': review('Approve') },
    'reviewer-claude': { '1-1': review('Approve') },
  };
  const day = () =>
    Promise.all(
      ROLES.map(async (role) => {
        const start = `pilot flow wait '${join(shop.root, PLAN)}' -role ${role} -timeout=2m`;
        const { stdout, stderr } = await shop.node([AGENT], JSON.stringify({ start, checks, reviews: reviews[role] }));
        return stdout + stderr;
      }),
    );

  expect(await day()).toEqual([
    'implement 1-1\nfinish',
    'review 1-1 1回目\nfix 1-1 1回目\nfinish',
    'review 1-1 2回目\nfinish',
  ]);
  expect(shop.git('log', '--format=%s', 'main..tags-1-1')).toBe('fix 1-1\nimplement 1-1');
  expect(shop.read('docs/private/reviews/tags-1-1-001.md')).toContain('- [x] 直す (推奨)');
  const first = shop.read(`${FILES}/report-1.md`);
  expect(first.match(/^##? .*/gm)?.join(' ')).toBe(
    '# 作業報告書 第1版: tags ## 概要 ## タスクごとの変更 ## 先送りした指摘 ## 人を待った履歴 ## 所要時間 ## 保護領域 ## 動作確認チェックリスト ## 全体へのコメント',
  );
  expect(first).toContain('実装 +0 -0、テスト +2 -0');

  const answered = first
    .replace('[ ] OK', '[x] OK')
    .replace(/(task\/1-1\/2[\s\S]*)\[ \] NG\n\nコメント:/, '$1[x] NG\n\nコメント: 逆順です');
  shop.write({ [`${FILES}/report-1.md`]: answered, [PLAN]: `${shop.read(PLAN)}- [ ] **fb1-1**: 並び順を直す\n` });
  expect(await day()).toEqual(['implement fb1-1\nfinish', 'review fb1-1 1回目\nfinish', 'finish']);
  const second = shop.read(`${FILES}/report-2.md`);
  expect(second).toMatch(/### #1 詳細[\s\S]*第1版 #2: NG\n\n> 逆順です[\s\S]*### #2 並び順[\s\S]*### 確認済みの項目/);
  expect(second).toContain('- #3 一覧 (対象タスク: 1-1) <!-- confirmed: task/1-1/1 -->');
  expect(shop.read(`${FILES}/report-1.md`)).toBe(answered);
  expect(await shop.cli('report', PLAN)).toMatchObject({ stdout: `${FILES}/report-2.md`, exitCode: 0 });
  expect((await shop.cli('status', PLAN)).stdout).toMatch(/2 of 2 tasks done[\s\S]*finished[\s\S]*report-2\.md/);
});

describe('a done that is killed', () => {
  async function crashed(at: number, text: string) {
    const shop = flowScene(TWO_TASKS);
    await shop.implement();
    shop.write({ 'docs/private/reviews/tags-1-1-001.md': text });
    const hook = new URL(`crash.mjs?at=${at}`, import.meta.url).href;
    const { signal } = await shop.node(['--import', hook, FLOW, 'done', PLAN, '-role=reviewer-codex']);
    expect(signal).toBe('SIGKILL');
    // As if the seconds had passed after which a lock counts as dead.
    utimesSync(join(shop.root, FILES, 'flow.lock'), 0, 0);
    return shop;
  }

  it.each([1, 2, 3])('after write %i loses and doubles nothing, when three waiters find it at once', async (at) => {
    const shop = await crashed(at, review('Approve'));
    const waits = await Promise.all(ROLES.map((role) => shop.cli('wait', PLAN, `-role=${role}`, '-timeout=1ms')));
    expect(waits.map(({ stdout, stderr }) => headerOf(stdout).action ?? stderr)).toEqual(['implement', 'wait', 'wait']);
    expect(waits[0].stdout).toMatch(/ done .+ -timeout=1s.+ wait .+ -timeout=1s/s);
    expect(shop.timeline().map(({ step }) => step)).toEqual(['implement', 'review']);
    expect(shop.state()).toMatchObject({ task: '1-2', tasks: [{ reviews: [{ number: 1 }] }, { base: 'tags-1-1' }] });
    expect(shop.state().pending).toBeUndefined();
    expect(shop.git('branch', '--show-current')).toBe('tags-1-2');
  });

  it.each([1, 2, 3, 4])('after write %i can be run again, without ending the fix that follows', async (at) => {
    const shop = await crashed(at, review('Request Changes', finding()));
    await shop.wait('implementer');
    expect(await shop.done('reviewer-codex')).toEqual([]);
    expect(headerOf(await shop.wait('reviewer-codex')).action).toBe('fix');
    expect(shop.timeline().map(({ step }) => step)).toEqual(['implement', 'review']);
  });
});

it('records one of two simultaneous calls of done, and rejects the other with exit 2', async () => {
  const shop = flowScene();
  await shop.work();
  const calls = await Promise.all([0, 1].map(() => shop.node([FLOW, 'done', '--role', 'implementer', PLAN], '[]')));
  expect(calls.map(({ exitCode, stdout, stderr }) => `${exitCode} ${stdout}|${stderr}`).sort()).toEqual([
    expect.stringMatching(/^0 Recorded\. Next: review, task 1-1, by reviewer-codex\.\n.* korylusflow wait .*\|$/),
    expect.stringMatching(/^2 \|Not recorded:\n- It is the turn of reviewer-codex/),
  ]);
  expect(shop.timeline()).toHaveLength(1);
});

it.each([
  [`wait ${PLAN} -role=designer`, 'Allowed choices are implementer'],
  [`wait ${PLAN} -role=implementer -timeout=soon`, 'such as 90s'],
  ['status nowhere.md', 'There is no plan'],
  [`report ${PLAN}`, 'has not started'],
])('"korylusflow %s" exits 1', async (line, words) => {
  const { exitCode, stderr } = await flowScene().cli(...line.split(' '));
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(words)]);
});
