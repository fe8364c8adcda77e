import type { FeedbackPhase } from '../core/format/records.js';
import type { NewTask } from '../core/format/results.js';
import type { DialectName } from '../core/format/tasks.js';
import { oneLine } from '../support/text.js';
import { JAPANESE_TASKS_HEADING, taskSections } from './dialects/korylus-items.js';
import { readField } from './fields/labels.js';
import { jsonDialectNamed } from './json/detect.js';
import { editJson } from './json/document.js';
import { type Markdown, readMarkdown, sourceOf, spanOf } from './markdown.js';

/** The plan with a feedback phase after its last task, and every other byte as it was. Adding it twice adds it once. */
export function withPhase(plan: Buffer, phase: FeedbackPhase, dialect: DialectName): Buffer {
  const text = plan.toString();
  const json = jsonDialectNamed(dialect);
  if (json) return Buffer.from(editJson(text, (document) => json.withPhase(document, phase) ?? text));
  if (new RegExp(String.raw`^\s*[-*+] \[.\] \*\*fb${phase.round}-\d`, 'm').test(text)) return plan;
  const markdown = readMarkdown(text);
  const section = dialect === 'korylus' ? taskSections(markdown).at(-1) : undefined;
  const japanese = section?.name === JAPANESE_TASKS_HEADING;
  const heading = japanese
    ? `フェーズfb${phase.round}: 第${phase.version}版へのフィードバック`
    : `Phase fb${phase.round}: Feedback on report ${phase.version}`;
  const tasks = phase.tasks.flatMap((task, index) =>
    taskLines(`fb${phase.round}-${index + 1}`, section ? task : { ...task, platform: '' }, japanese, phase.version),
  );
  return withLines(plan, section?.last ?? endOf(markdown), ['', `${section ? '###' : '##'} ${heading}`, '', ...tasks]);
}

/** A fence or a comment that the file leaves open would swallow what came after it. */
function endOf(markdown: Markdown): number {
  const last = markdown.tree.children.at(-1);
  if (last === undefined) return 0;
  const swallows = readMarkdown(`${sourceOf(markdown, last)}\n\n# probe`).tree.children.at(-1)?.type !== 'heading';
  return swallows ? spanOf(last).first - 1 : spanOf(last).last;
}

export function nextRound(ids: readonly string[]): number {
  return ids.reduce((most, id) => Math.max(most, Number(/^fb(\d+)/.exec(id)?.[1] ?? 0)), 0) + 1;
}

export function taskLines(id: string, task: NewTask, japanese: boolean, version: number): string[] {
  const items = task.items.map((number) => (japanese ? `第${version}版 #${number}` : `report ${version} #${number}`));
  const areas = task.protected_areas.map((name) => name.replace(/[^\w-]/g, '')).filter(Boolean);
  const estimate = task.expected_lines === null ? '' : `${task.expected_lines}${japanese ? '行' : ''}`;
  const fields = [
    [japanese ? '保護領域' : 'Protected', areas.join(', ')],
    [japanese ? '想定行数' : 'Expected lines', estimate],
    [japanese ? '対応する確認項目' : 'Answers', items.join(', ')],
  ];
  const platform = asText(task.platform).replace(/[[\]\\]/g, '');
  return [
    `- [ ] **${id}**: ${platform === '' ? '' : `[${platform}] `}${asText(task.title)}`,
    ...task.details.map(asText).flatMap((detail) => (detail === '' ? [] : `  - ${detail}`)),
    ...fields.flatMap(([label, value]) => (value === '' ? [] : `  - **${label}**: ${value}`)),
  ];
}

/** An agent's words must not open a block or a comment in the plan, or pass for one of its fields. */
export function asText(text: string): string {
  const line = oneLine(text, 2000)
    .replaceAll('<!--', '<\\!--')
    .replace(/^(?=[#><[~+-]|```|\* )/, '\\');
  return readField(line, 0) === null ? line : line.replace(/[:：]/, ' -');
}

/** Inserts after a line, counted from 1, with the line ends that the file has. */
function withLines(plan: Buffer, after: number, added: readonly string[]): Buffer {
  const text = plan.toString('latin1');
  const end = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const head = lines.slice(0, after).join('');
  const block = `${/[\r\n]$/.test(head) ? '' : end}${added.join(end)}${end}`;
  return Buffer.concat([
    Buffer.from(head, 'latin1'),
    Buffer.from(block),
    Buffer.from(lines.slice(after).join(''), 'latin1'),
  ]);
}
