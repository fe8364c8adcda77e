export type FieldName = 'protected' | 'expectedLines' | 'dependsOn' | 'assignee' | 'verify' | 'remark';

export interface Field {
  name: FieldName;
  value: string;
  line: number;
}

const LABELS: Record<FieldName, string[]> = {
  protected: ['protected', 'protected area', 'protected areas', '保護領域'],
  expectedLines: ['expected lines', 'estimated lines', '想定行数'],
  dependsOn: ['depends on', 'depends', '依存', '依存タスク'],
  assignee: ['assignee', '担当', '担当者'],
  verify: ['verify', '検証'],
  remark: [
    'answers',
    '対応する確認項目',
    'expected files',
    'expected time',
    '想定ファイル数',
    '想定作業時間',
    '実ファイル数',
    '実行数',
  ],
};
const NAMES = new Map(
  Object.entries(LABELS).flatMap(([name, labels]) => labels.map((label) => [label, name as FieldName] as const)),
);

/** `Label: value`, `**Label**: value` or `**Label:** value`. */
const FIELD_LINE = /^(\*\*|__|)([^*_:：]{1,30})(?:\1\s*[:：]|[:：]\s*\1)(.*)$/;

export function readField(text: string, line: number): Field | null {
  const match = FIELD_LINE.exec(text.trim());
  if (match === null) return null;
  const words = (match[2] ?? '').trim().toLowerCase();
  const name = NAMES.get(words.replace(/[\s-]+/g, ' '));
  return name ? { name, value: (match[3] ?? '').trim(), line } : null;
}

/** Whether a value says that there is nothing to list, perhaps with a remark in brackets. */
export function saysNone(value: string): boolean {
  return /^`?(?:none|nothing|n\/a|[-–—]|なし|無し|特になし)`?[.。]?\s*(?:[(（].*)?$/i.test(value);
}
