import type { RootContent } from 'mdast';
import { headingText, type Markdown, spanOf } from '../markdown.js';
import { checkboxesOf, withNested } from './checkboxes.js';
import { entriesOf, paragraphEntries } from './entries.js';
import type { Group, Unit } from './units.js';

export const TASK_HEADING =
  /^(?:task|iteration)\s+(\d+(?:[.-]\d+)*[a-z]?)\b\s*(?:\([^)]*\)\s*)?(?:[:：.—–-]\s*(.*))?$/i;

/** Steps about the way of working, which pilot does itself or which leave nothing to review. */
const PROCEDURE =
  /^(?:commit|push|git |stage )|\b(?:verify|confirm|see|ensure|watch)\b.{0,40}\bfails?\b|^run\b.{0,30}\bfailing\b|\bmove (?:this|the) plan\b|\b(?:use|load|invoke)\b.{0,40}\bskill\b/i;

export function hasHeadings({ tree }: Markdown, pattern: RegExp): boolean {
  return tree.children.some((node) => node.type === 'heading' && pattern.test(headingText(node)));
}

/** An item for each heading that `pattern` splits into an id and a title. It ends at the next of its kind or rank. */
export function headingUnits(markdown: Markdown, pattern: RegExp): Unit[] {
  const sections: { id: string; title: string; depth: number; line: number; nodes: RootContent[] }[] = [];
  let current: (typeof sections)[number] | undefined;
  for (const node of markdown.tree.children) {
    const [, id, title = ''] = (node.type === 'heading' && pattern.exec(headingText(node))) || [];
    if (node.type === 'heading' && id !== undefined) {
      current = { id, title, depth: node.depth, line: spanOf(node).first, nodes: [] };
      sections.push(current);
    } else if (node.type === 'heading' && node.depth <= (current?.depth ?? 0)) current = undefined;
    else current?.nodes.push(node);
  }
  const boxesByLine = new Map(
    checkboxesOf(markdown)
      .flatMap(withNested)
      .map((box) => [box.first, box]),
  );

  return sections.flatMap(({ id, title, depth, line, nodes }, index): Unit | [] => {
    const last = nodes.reduce((_, node) => spanOf(node).last, line);
    const lines = markdown.lines.slice(line - 1, last);
    const boxes = lines.flatMap((_, offset) => boxesByLine.get(line + offset) ?? []);
    // Such a heading only introduces the lettered tasks below it.
    if (boxes.length === 0 && (sections[index + 1]?.depth ?? 0) > depth) return [];
    const entries = nodes.flatMap((node) => {
      if (node.type === 'list') return node.children.flatMap((item) => entriesOf(markdown, item));
      return node.type === 'paragraph' ? paragraphEntries(markdown, node) : [];
    });
    const steps = boxes.map(({ text }) => /^\*\*(?:step\s*[\d.]+\w?\s*[:：.]\s*)?(.+?)\*\*/i.exec(text)?.[1] ?? text);
    return {
      id,
      title: title || id,
      line,
      done: boxes.length > 0 && boxes.every(({ done }) => done),
      text: lines.join('\n').trimEnd(),
      criteria: [title || id, ...steps.filter((step) => !PROCEDURE.test(step))],
      fields: entries.filter((entry) => entry.name !== 'text').filter(({ value }) => value !== ''),
      boxes: boxes.map(({ first, text }) => ({ line: first, text })),
      verify: [],
      files: lines.flatMap(
        (each) => /^\s*[-*+] (?:create|modify|test|delete|update)\b[^:`]{0,20}:\s*`([^`:\s]+)/i.exec(each)?.[1] ?? [],
      ),
      cites: [],
      after: [],
      isParallel: false,
      failsUntil: /^(?:write|add) (?:the )?failing\b|\(RED\)/i.test(title) ? 'next' : null,
    };
  });
}

export function asOneSection(units: Unit[]): Group[] {
  return [{ id: '1', title: '', context: '', units }];
}
