const english = {
  title: 'Work report, version {version}: {name}',
  overview: 'Overview',
  summary: 'Tasks done: {done} of {total}. Reviews: {reviews}. Findings put off: {deferred}.',
  earlierOverall: 'The overall comment on version {version}:',
  changes: 'Changes by task',
  byPerson: 'Done by a person.',
  branch: 'Branch',
  unreadable: 'git could not read this branch',
  totals: 'Implementation {code}, tests {tests}',
  fileColumns: 'File | Added | Removed',
  reviews: 'Review',
  unreviewed: 'The last review still requested changes. What followed it was not reviewed.',
  deferred: 'Findings put off',
  waits: 'Waits for a person',
  times: 'Time taken',
  person: 'waiting for a person',
  minutes: '{count} min',
  protectedAreas: 'Protected areas',
  checklist: 'Checklist',
  howToAnswer:
    'Tick OK or NG, and write after the comment label. Answers and comments are kept when this file is rebuilt.',
  none: 'None.',
  task: 'Task',
  kind: 'Kind',
  screen: 'screen',
  process: 'process',
  target: 'Target',
  expected: 'Expected',
  areaTitle: 'The change to the protected area {area}',
  areaStep: 'Read the task’s changes to {area}',
  areaExpected: 'They keep to what the plan declared',
  earlier: 'Version {version} #{number}',
  unanswered: 'unanswered',
  steps: 'Steps:',
  result: 'Result:',
  comment: 'Comment:',
  confirmed: 'Confirmed items',
  confirmedIntro: 'These were OK in an earlier version.',
  overall: 'Overall comment',
  overallMarker: '<!-- Write below this line what the checklist does not cover -->',
};
export type ReportWords = typeof english;

/** The Japanese headings and markers are those that the Korylus tools write and read. */
const japanese: ReportWords = {
  title: '作業報告書 第{version}版: {name}',
  overview: '概要',
  summary: '完了したタスク: {done}/{total}、レビュー: {reviews}回、先送りした指摘: {deferred}件',
  earlierOverall: '第{version}版の全体へのコメント:',
  changes: 'タスクごとの変更',
  byPerson: '人が行ったタスクです。',
  branch: 'ブランチ',
  unreadable: 'このブランチをgitで読めませんでした',
  totals: '実装 {code}、テスト {tests}',
  fileColumns: 'ファイル | 追加 | 削除',
  reviews: 'レビュー',
  unreviewed: '最後のレビューも変更を求めており、その後の修正はレビューされていません。',
  deferred: '先送りした指摘',
  waits: '人を待った履歴',
  times: '所要時間',
  person: '人の待ち時間',
  minutes: '{count}分',
  protectedAreas: '保護領域',
  checklist: '動作確認チェックリスト',
  howToAnswer:
    'OKかNGにチェックを付け、気づいたことをコメント欄に書いてください。結果とコメントは作り直しても残ります。',
  none: 'ありません。',
  task: '対象タスク',
  kind: '種類',
  screen: '画面',
  process: '処理',
  target: '対象',
  expected: '期待する結果',
  areaTitle: '保護領域{area}の変更',
  areaStep: 'このタスクによる{area}の変更を読む',
  areaExpected: '計画書で宣言した範囲に収まっている',
  earlier: '第{version}版 #{number}',
  unanswered: '未回答',
  steps: '手順:',
  result: '結果:',
  comment: 'コメント:',
  confirmed: '確認済みの項目',
  confirmedIntro: '以前の版でOKになった項目です。',
  overall: '全体へのコメント',
  overallMarker: '<!-- チェックリストに無い気づきを、この下に書く -->',
};

export const REPORT_WORDS: Record<'en' | 'ja', ReportWords> = { en: english, ja: japanese };

/** A report is read in both languages, since the plan's may change between versions. */
export function inEitherLanguage(word: keyof ReportWords): string[] {
  return [english[word], japanese[word]];
}

export function fill(phrase: string, values: Record<string, string | number>): string {
  return phrase.replace(/\{(\w+)\}/g, (_, key: string) => String(values[key]));
}
