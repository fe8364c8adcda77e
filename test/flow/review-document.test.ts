import { expect, it } from 'vitest';
import { standingOf, withChosenTicked } from '../../src/flow/review-answers.js';
import { readWrittenReview } from '../../src/flow/review-document.js';
import { indent } from '../../src/support/text.js';
import { finding, review } from './scene.js';

const AUTO = '**区分**: 自動対応可\n\n';
const OPTIONS = '**対応方針**:\n<!-- 選ぶ -->\n- [ ] 直す\n  ことにする (推奨)\n- [ ] 現状維持\n';
const item = (title: string, body: string) => `- ${title}\n\n${indent(body, '  ')}\n`;
const EARLIER = '## 過去レビューの修正検証\n\n';

it.each([
  ['Approve', 'approve'],
  ['**request changes**', 'request_changes'],
  ['`Comment`', 'comment'],
  ['Approve!', null],
  ['Approve\n**評価**: Approve', null],
  ['Comment\n\n```\n**評価**: Approve\n```\n\n> **評価**: Approve', 'comment'],
])('reads the verdict %j', (written, verdict) => {
  expect(readWrittenReview(review(written)).verdict).toBe(verdict);
});

it.each([
  ['prose', '問題はありません。\n', ''],
  ['an example in code', `\`\`\`\n${finding()}\`\`\`\n`, ''],
  ['an auto-fixable finding', finding(), 'answered'],
  ['one for a person', finding('要人間判断'), 'pending'],
  ['one that a person ticked', finding('要人間判断', ['[X] 直す']), 'answered'],
  ['an unknown category', finding('軽微'), 'invalid'],
  ['no recommendation', finding('自動対応可', ['[ ] 直す （推奨）']), 'invalid'],
  ['two recommendations', finding('自動対応可', ['[ ] a (推奨)', '[ ] b (推奨)']), 'invalid'],
  ['a category that holds for the next finding', `### a\n${AUTO}${OPTIONS}\n${OPTIONS}`, 'answered answered'],
  ['findings in list items', `### a\n${AUTO}${item('一', OPTIONS)}${item('二', OPTIONS)}`, 'answered answered'],
  ['a heading alone', '### a\n', 'invalid'],
  ['a category that lacks options', `### a\n${AUTO}${AUTO}${OPTIONS}\n${AUTO}`, 'invalid answered invalid'],
  ['a list item that lacks them', `### a\n${item('一', AUTO + OPTIONS)}- 二\n`, 'answered invalid'],
  ['a list of remarks', `### a\n- 一\n- 二\n\n${AUTO}${OPTIONS}`, 'answered'],
  ['a design suggestion', `## 設計改善の提案\n${finding()}`, 'answered'],
  ['a proposal to reconsider', `${EARLIER}- 修正済み\n${item('再検討提案', AUTO + OPTIONS)}`, 'pending'],
  ['a proposal that lacks options', `${EARLIER}- 再検討提案: a\n`, 'invalid'],
])('reads %s', (_, text, standings) => {
  const { findings } = readWrittenReview(review('Comment', text));
  expect(findings.map((each) => standingOf(each).kind).join(' ')).toBe(standings);
});

it.each([
  ['後続タスクに積む (理由) (推奨)', true],
  ['対応しない', true],
  ['Not now (later)', true],
  ['現状維持しつつ直す', false],
  ['現状維持（後で）', false],
])('knows whether "%s" defers', (text, defers) => {
  const { findings } = readWrittenReview(review('Comment', finding('自動対応可', [`[ ] ${text}`])));
  expect(findings[0]?.options[0]?.defers).toBe(defers);
});

it('ticks one box and changes nothing else of a file with a BOM and CRLF', () => {
  const saved = `\uFEFF${review('Comment', finding())}`.replaceAll('\n', '\r\n');
  const chosen = readWrittenReview(saved).findings.flatMap(({ options }) => options.slice(0, 1));
  expect(withChosenTicked(saved, chosen)).toBe(saved.replace('[ ] 直す', '[x] 直す'));
});
