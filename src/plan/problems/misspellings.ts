import { closest, distance } from 'fastest-levenshtein';
import type { PlanTask } from '../../core/format/tasks.js';
import { readField } from '../fields/labels.js';
import { headingText, type Markdown, spanOf } from '../markdown.js';
import type { Notes } from './notes.js';

const FIELDS = ['Protected', 'Expected lines', 'Depends on', 'Assignee', 'Verify'];
const LABELLED = /^\s*(?:[-*+] \**|\*\*)([a-z][a-z ]{3,15}?)\**\s*[:：]/i;

/** A misspelt label makes a field one more criterion, and the task then runs without what it said. */
export function warnOfMisspeltFields({ lines }: Markdown, tasks: readonly PlanTask[], notes: Notes): void {
  let inOpenTasks: Set<string> | undefined;
  lines.forEach((line, index) => {
    const label = LABELLED.exec(line)?.[1];
    const meant = label === undefined || readField(`${label}:`, 0) !== null ? undefined : fieldLike(label);
    if (meant === undefined) return;
    inOpenTasks ??= new Set(tasks.flatMap(({ done, text }) => (done ? [] : text.split('\n'))));
    if (inOpenTasks.has(line))
      notes.warn(index + 1, `"${label}" is not read as a field.`, `If you mean one, write ${meant}.`);
  });
}

/** Such a heading's boxes belong to no task. */
export function warnOfMisspeltHeadings({ tree }: Markdown, notes: Notes): void {
  for (const heading of tree.children.filter((node) => node.type === 'heading')) {
    const [, word = '', number] = /^([a-z]+)\s*(\d+)\s*[:：]/i.exec(headingText(heading)) ?? [];
    if (number !== undefined && distance(word.toLowerCase(), 'task') <= 2 && word.toLowerCase() !== 'task')
      notes.warn(
        spanOf(heading).first,
        'This heading looks like a task, but is not read as one.',
        `Write "Task ${number}: Title".`,
      );
  }
}

function fieldLike(label: string): string | undefined {
  if (/^dependenc/i.test(label)) return 'Depends on';
  const capitalised = label.toLowerCase().replace(/^./, (first) => first.toUpperCase());
  const nearest = closest(capitalised, FIELDS);
  return distance(capitalised, nearest) <= 2 ? nearest : undefined;
}
