const english = {
  review: 'Review',
  criteria: 'Criteria',
  met: 'Met',
  unmet: 'Not met',
  protectedAreas: 'Protected areas',
  rulings: 'Rulings on justifications',
  accepted: 'Accepted',
  rejected: 'Rejected',
  findings: 'Findings',
  none: 'None.',
  category: 'Category',
  automatic: 'auto-fixable',
  needsPerson: 'needs a person',
  repeated: 'An earlier review raised this too, and its fix did not settle it.',
  options: 'Options',
  recommended: 'recommended',
  defer: 'Not now',
  answer: 'Answer',
  overall: 'Overall',
  verdict: 'Verdict',
};
export type Words = typeof english;

/** The Japanese headings and labels are those that the Korylus tools parse. */
const japanese: Words = {
  review: 'レビュー',
  criteria: '受け入れ条件',
  met: '達成',
  unmet: '未達',
  protectedAreas: '保護領域の照合',
  rulings: 'ゲートの指摘に対する理由の判定',
  accepted: '承認',
  rejected: '却下',
  findings: 'ファイルごとのレビュー結果',
  none: '指摘はありません。',
  category: '区分',
  automatic: '自動対応可',
  needsPerson: '要人間判断',
  repeated: '以前のレビューでも指摘され、修正後も解消していません。',
  options: '対応方針',
  recommended: '推奨',
  defer: '今回は見送る',
  answer: '回答',
  overall: '総合評価',
  verdict: '評価',
};

export const WORDS: Record<'en' | 'ja', Words> = { en: english, ja: japanese };
