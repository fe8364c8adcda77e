import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check, FILES, finding, flowScene, headerOf, PLAN, planOf, review } from './scene.js';

const CODEX = 'reviewer-codex';
const FIRST_REVIEW = 'docs/private/reviews/tags-1-1-001.md';
const saying = (...words: string[]) => words.map((each) => expect.stringContaining(each));

describe('implementing', () => {
  it('gives the same complete instruction until the step is done, from develop before main', async () => {
    const shop = flowScene(planOf('**1-1**: タグを保存する\n  - {{done}}のまま\n  - **検証**: `npm test`'));
    shop.git('branch', 'develop');
    const instruction = await shop.wait();
    expect(instruction.split('\n\n')[0]?.split('\n')).toEqual([
      ...['action: implement', 'role: implementer', `plan: ${PLAN}`, 'task: 1-1 タグを保存する'],
      ...[`repo: ${shop.root}`, `dir: ${shop.root}`, 'branch: tags-1-1', 'base: develop'],
    ]);
    expect(instruction).toContain('  - {{done}}のまま');
    expect(instruction).toContain('This must pass too: npm test');
    expect(await shop.wait()).toBe(instruction);
    expect(headerOf(await shop.wait(CODEX))).toEqual({ action: 'wait', role: CODEX, plan: PLAN });
    expect(shop.git('status', '--porcelain', '-uall')).toBe(`?? ${PLAN}`);
  });

  it('is rejected with every reason at once, and changes nothing', async () => {
    const shop = flowScene();
    expect(await shop.done()).toEqual(saying('has not started'));
    await shop.wait();
    const before = shop.state();
    shop.git('switch', '--quiet', 'main');
    shop.write({ 'notes/stray.txt': '' });
    expect(await shop.done('implementer', JSON.stringify([{ ...check(' '), kind: 'api', steps: [] }]))).toEqual(
      saying('is on main', 'notes/stray.txt', 'no commit beyond main', 'not ticked', '1, kind', '1, title', '1, steps'),
    );
    expect(shop.state()).toEqual(before);
  });

  it('needs a JSON array on stdin', async () => {
    const shop = flowScene();
    await shop.work();
    for (const [input, words] of [
      ['', 'Nothing came'],
      ['null', 'not an array'],
      ['[', 'not JSON'],
    ] as const) {
      expect(await shop.done('implementer', input)).toEqual(saying(words));
    }
    expect(await shop.done('implementer', '\uFEFF[]\r\n')).toEqual([]);
  });

  it('stacks branches in each repository by itself, and names the reviews of another after it', async () => {
    const shop = flowScene();
    const api = shop.newRepository(join(shop.dir, 'api'), 'develop');
    shop.commit('go/go.mod');
    shop.write({ [PLAN]: planOf('**1-1**: [Go] 一', `**1-2**: [${api}] 二`, '**1-3**: 三') });
    expect(await shop.finishTask()).toMatchObject({ repo: shop.root, dir: join(shop.root, 'go'), base: 'main' });
    expect(await shop.finishTask()).toMatchObject({
      repo: api,
      base: 'develop',
      review_doc: 'docs/private/reviews/api-tags-1-2-001.md',
    });
    expect(headerOf(await shop.wait())).toMatchObject({ branch: 'tags-1-3', base: 'tags-1-1' });
  });
});

describe('asking before a task', () => {
  it.each(['[手動] 鍵を作る', '鍵を作る\n  - **担当**: 人間'])('leaves "%s" to a person', async (task) => {
    const shop = flowScene(planOf(`**1-1**: ${task}`, '**1-2**: 二'));
    expect(await shop.wait()).toMatch(/^action: ask\n[\s\S]*Task 1-1 is for a person/);
    expect((await shop.wait()).match(/^\d\./gm)).toEqual(['1.', '2.', '3.']);
    expect(await shop.done()).toEqual(saying('not ticked'));
    shop.tick('1-1');
    expect(await shop.done()).toEqual([]);
    expect(headerOf(await shop.wait())).toMatchObject({ action: 'implement', branch: 'tags-1-2', base: 'main' });
  });

  it('waits for a base and a clean tree, and touches neither', async () => {
    const shop = flowScene();
    shop.git('branch', '--move', 'trunk');
    shop.write({ 'README.md': 'Mine' });
    expect(await shop.wait()).toMatch(/^action: ask\n[\s\S]*develop or main[\s\S]*README\.md/);
    shop.git('branch', 'main');
    expect(await shop.done()).toEqual(saying('README.md'));
    expect(shop.read('README.md')).toBe('Mine');
    shop.git('restore', 'README.md');
    expect(await shop.done()).toEqual([]);
    expect(headerOf(await shop.wait()).action).toBe('implement');
  });

  it('refuses a folder that is missing or ignored', async () => {
    const shop = flowScene(planOf('**1-1**: [Rails] 一'));
    expect(await shop.wait()).toContain('does not exist');
    shop.write({ 'rails/README.md': '', '.git/info/exclude': 'rails/\n' });
    expect(await shop.done()).toEqual(saying('ignores'));
    shop.newRepository(join(shop.root, 'rails'));
    expect(await shop.done()).toEqual([]);
  });

  it('does not switch to a branch that lacks the plan', async () => {
    const shop = flowScene();
    shop.git('switch', '--quiet', '--create', 'planning');
    shop.git('add', PLAN);
    shop.git('commit', '--quiet', '--message', 'Plan');
    expect(await shop.wait()).toContain('Commit the plan to main');
  });
});

describe('reviewing', () => {
  it('needs a new document with a verdict, whole findings and no ticks of the reviewer’s own', async () => {
    const shop = flowScene();
    shop.write({ [FIRST_REVIEW]: review('Approve') });
    await shop.implement();
    expect(await shop.done(CODEX)).toEqual(saying('Write docs/private/reviews/tags-1-1-002.md'));
    const findings = ['### 書きかけ\n', finding('要人間判断', ['[x] 直す (推奨)'])];
    shop.write({ 'docs/private/reviews/tags-1-1-002.md': review('LGTM', ...findings) });
    expect(await shop.done(CODEX)).toEqual(saying('exactly one line', ':3: "書きかけ" has no list', 'has a tick'));
  });

  it('accepts the form that its instruction shows, in English too', async () => {
    const shop = flowScene('## Tasks\n\n- [ ] **1-1**: Store tags\n');
    await shop.implement();
    const form = [...(await shop.wait(CODEX)).matchAll(/```markdown\n([^`][\s\S]*?)\n```/g)].at(-1)?.[1] ?? '';
    await shop.reviewAs(CODEX, form);
    expect(shop.read(FIRST_REVIEW)).toContain('- [x] The fix that you would make (recommended)');
    shop.write({ 'half.txt': '' });
    expect(await shop.done(CODEX)).toEqual(saying('half.txt'));
    rmSync(join(shop.root, 'half.txt'));
    expect(await shop.done(CODEX)).toEqual([]);
    await shop.reviewAs('reviewer-claude', '## Overall\n\n**Verdict**: Comment\n');
    expect(shop.read(`${FILES}/report-1.md`)).toContain('# Work report, version 1: tags');
  });

  it('asks about a finding that needs a person, and skips the fix when they put it off', async () => {
    const shop = flowScene();
    await shop.implement();
    await shop.reviewAs(CODEX, review('Comment', finding('要人間判断')));
    expect(await shop.wait(CODEX)).toMatch(/^action: ask\n[\s\S]*直す \(推奨\) \/ 後続タスクに積む/);
    expect(await shop.done(CODEX)).toEqual(saying('needs the person'));
    shop.write({ [FIRST_REVIEW]: shop.read(FIRST_REVIEW).replace('[ ] 後続', '[x] 後続') });
    expect(await shop.done(CODEX)).toEqual([]);
    expect(await shop.wait()).toMatch(/^action: finish\n[\s\S]*report-1\.md/);
    expect(shop.read(`${FILES}/report-1.md`)).toContain('- 1-1: 税が抜けている: 後続タスクに積む');
  });

  it('asks after the third request for changes, and fixes without a fourth review', async () => {
    const shop = flowScene();
    await shop.implement();
    for (const role of [CODEX, 'reviewer-claude']) {
      await shop.reviewAs(role, review('Request Changes', finding()));
      expect(await shop.done(role)).toEqual([]);
    }
    const { review_doc: last = '' } = await shop.reviewAs(CODEX, review('Request Changes', finding('要人間判断')));
    expect(await shop.done(CODEX)).toEqual([]);
    shop.write({ [last]: shop.read(last).replace('[ ] 直す', '[x] 直す') });
    expect([await shop.done(CODEX), await shop.done(CODEX)]).toEqual([[], []]);
    expect(
      shop
        .timeline()
        .slice(-4)
        .map(({ step, reason }) => reason ?? step),
    ).toEqual(saying('review', 'the last', 'must decide', 'fix'));
    expect(shop.read(`${FILES}/report-1.md`)).toContain('レビューされていません');
  });
});

describe('the flow’s files', () => {
  it('are taken over from the Korylus tools', async () => {
    const shop = flowScene();
    const since = '2030-01-01T09:00:00.123456789+09:00';
    const tasks = [
      { id: '1-1', repo: shop.root, dir: shop.root, branch: 'tags-1-1', base: 'main', prepared: true, reviews: null },
    ];
    const pending = { task: '1-1', step: 'implement', role: 'implementer', started: since, ended: since };
    const state = { task: '1-1', step: 'review', role: CODEX, since, tasks, reports: null, pending };
    shop.write({
      [`${FILES}/flow.json`]: JSON.stringify(state),
      [`${FILES}/flow.lock`]: '',
      [`${FILES}/timeline.jsonl`]: '{"ta',
    });
    expect(headerOf(await shop.wait(CODEX))).toMatchObject({ action: 'review', review_doc: FIRST_REVIEW });
    expect(shop.read(`${FILES}/timeline.jsonl`)).toBe(`{"ta\n${JSON.stringify(pending)}\n`);
  });

  it('are not overwritten when damaged, or when they belong to another plan', async () => {
    const shop = flowScene();
    shop.write({ [`${FILES}/flow.json`]: '{' });
    await expect(shop.wait()).rejects.toThrow('flow.json is damaged');
    shop.write({ [`${FILES}/flow.json`]: '{"plan": "tags.md"}', 'tags.md': '' });
    await expect(shop.wait()).rejects.toThrow('belongs to tags.md');
  });
});
