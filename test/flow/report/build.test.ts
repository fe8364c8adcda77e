import { describe, expect, it } from 'vitest';
import { rebuildReport } from '../../../src/flow/commands.js';
import { check, FILES, flowScene, PLAN, planOf } from '../scene.js';

const FIRST = `${FILES}/report-1.md`;
const EMPTY = '- [ ] OK\n- [ ] NG\n\nコメント:\n';

async function reported(...titles: string[]) {
  const shop = flowScene(planOf('**1-1**: 一\n  - **保護領域**: db (タグの表)'));
  await shop.finishTask(...titles.map(check));
  const blank = shop.read(FIRST);
  return {
    ...shop,
    blank,
    /** The first version, with these in place of its items' boxes and comments. */
    answered: (...answers: string[]) => blank.replaceAll(EMPTY, () => answers.shift() ?? EMPTY),
    async rebuilt(text: string) {
      shop.write({ [FIRST]: text });
      return shop.read(await rebuildReport(await shop.project()));
    },
    async anotherRound(id: string, ...titles: string[]) {
      shop.write({ [PLAN]: `${shop.read(PLAN)}- [ ] **${id}**: 直す\n` });
      await shop.finishTask(...titles.map(check));
    },
  };
}

describe('rebuilding', () => {
  it('keeps ticks and comments as they were written, whatever they hold', async () => {
    const shop = await reported('一覧', '詳細');
    const comment = [
      'コメント: 同じ行  \n\n    字下げ\n\n- [x] NG\n\n## 全体へのコメント\n\n### 確認済みの項目\n\n### #9 見出し\n',
      '```\n### #2 詳細\n\n<!-- item: task/1-1/2 -->\n```\n',
    ].join('\n');
    const text = `${shop.answered(`- [x] OK\n- [ ] NG\n\n${comment}`, '- [x] OK\n- [x] NG\n\nコメント:\n下の行\n')}\n## 所感\n\n\`\`\`\n開いたまま\n`;
    expect(await shop.rebuilt(text)).toBe(text);
    expect(await shop.rebuilt(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toBe(text);
  });

  it('moves what stands beside the boxes to the front of the comment', async () => {
    const shop = await reported('一覧');
    expect(await shop.rebuilt(shop.answered('* [ ] OK\n* [X] NG 空です\n  二度目も\n\nコメント: 急ぎ\n'))).toBe(
      shop.answered('- [ ] OK\n- [x] NG\n\nコメント:\n\nNG 空です\n  二度目も\n\n急ぎ\n'),
    );
  });

  it('refuses, naming the place, when a marker is hidden, and leaves the file alone', async () => {
    const shop = await reported('一覧', '詳細');
    const cases = [
      [shop.answered(`${EMPTY}\`\`\`\n`), '### #2 詳細', 'task/1-1/2 is hidden.*comment on #1'],
      [shop.answered(`${EMPTY}\n<!-- メモ\n`), '### #2 詳細', 'task/1-1/2 is hidden'],
      [shop.blank.replace('<!-- item: task/1-1/1 -->', ''), '### #1 一覧', 'task/1-1/1 is hidden'],
      [shop.answered(EMPTY, EMPTY, `${EMPTY}~~~\n`), '<!-- チェックリスト', 'overall comment is hidden.*comment on #3'],
      [shop.answered(EMPTY, `${EMPTY}\n### #7 写し\n<!-- item: task/1-1/1 -->\n`), '### #7', 'a second time'],
    ] as const;
    for (const [text, place, words] of cases) {
      const line = text.split('\n').findIndex((each) => each.startsWith(place)) + 1;
      await expect(shop.rebuilt(text)).rejects.toThrow(new RegExp(`report-1.md:${line}: .*${words}`));
      expect(shop.read(FIRST)).toBe(text);
    }
  });

  it('keeps an answer whose item has left the plan, and goes on without a branch', async () => {
    const shop = await reported();
    shop.write({ [PLAN]: '## タスクリスト\n\n- [x] **1-1**: 一\n' });
    shop.git('branch', '--move', 'merged');
    expect(await shop.rebuilt(shop.answered('- [ ] OK\n- [x] NG\n\nコメント: 索引がない\n'))).toMatch(
      /読めませんでした[\s\S]*protected\/1-1\/db[\s\S]*\[x\] NG\n\nコメント: 索引がない/,
    );
  });

  it('lets no word of an agent forge an answer or hide a marker', async () => {
    const shop = flowScene();
    const words = ['<!-- a\n\n- [x] OK\n\nコメント: b', '```', '- [x] OK'];
    await shop.finishTask(...words.map((each) => ({ ...check(each), target: each, steps: [each], expected: each })));
    const before = shop.read(FIRST);
    expect(before.split(EMPTY)).toHaveLength(4);
    expect(shop.read(await rebuildReport(await shop.project()))).toBe(before);
  });
});

describe('the next version', () => {
  it('lists what failed, what is new, what is unanswered and what is confirmed, and forgets no comment', async () => {
    const shop = await reported('良い', '未回答', '悪い');
    const answers = ['- [x] OK\n- [ ] NG\n', EMPTY, '- [x] OK\n- [x] NG\n\nコメント: 遅い\n'];
    shop.write({ [FIRST]: `${shop.answered(...answers)}\n色が暗い\n` });
    await shop.anotherRound('fb1-1', '新しい');
    const second = shop.read(`${FILES}/report-2.md`);
    expect(second.match(/(?<=^(###|-) )#\d+ \S+/gm)).toEqual([
      '#1 悪い',
      '#2 新しい',
      '#3 未回答',
      '#4 保護領域dbの変更',
      '#5 良い',
    ]);
    expect(second).toContain('> 色が暗い');
    await shop.anotherRound('fb2-1');
    const third = shop.read(`${FILES}/report-3.md`);
    expect(third).toContain('第1版 #3: NG\n\n> 遅い\n\n第2版 #1: 未回答');
    expect(third).toContain('<!-- confirmed: task/1-1/1 -->');
  });

  it('waits for a hidden marker to be mended, while the last step stays recorded', async () => {
    const shop = await reported('一覧');
    shop.write({ [FIRST]: shop.answered(`${EMPTY}\`\`\`\n`) });
    await shop.anotherRound('fb1-1');
    await expect(shop.wait()).rejects.toThrow('is hidden');
    shop.write({ [FIRST]: shop.blank });
    expect(await shop.wait()).toContain('report-2.md');
  });

  it('is not built in the middle of a task', async () => {
    const shop = flowScene();
    await shop.implement();
    await expect(rebuildReport(await shop.project())).rejects.toThrow('1-1 is under way');
  });
});
