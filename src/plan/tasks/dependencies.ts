import { closest } from 'fastest-levenshtein';
import { type Field, saysNone } from '../fields/labels.js';
import type { Notes } from '../problems/notes.js';
import { toAscii } from './ids.js';

export interface Dependent {
  id: string;
  done: boolean;
  /** The ids of steps nested in the task. To depend on one is to depend on the task. */
  stepIds: string[];
  dependsFields: Field[];
}

const ID_OR_RANGE = /([0-9a-z]+(?:[-._][0-9a-z]+)*)(?:\s*(?:~|\.{2,3}|\s(?:to|through)\s)\s*([0-9a-z][\w.-]*\b))?/gi;

/** The ids that each task depends on. A task that does not say depends on the one before. */
export function resolveDependencies(tasks: readonly Dependent[], notes: Notes): string[][] {
  const positions = new Map<string, number>();
  for (const [index, task] of tasks.entries()) for (const id of task.stepIds) positions.set(id.toLowerCase(), index);
  for (const [index, task] of tasks.entries()) positions.set(task.id.toLowerCase(), index);

  return tasks.map((task, index) => {
    const fields = task.dependsFields.filter((field) => field.value !== '');
    const stated = fields.map((field) => positionsIn(field, task, positions, notes)).filter((list) => list !== null);
    const wanted = stated.length > 0 ? stated.flat() : [index - 1];
    return [...new Set(wanted.flatMap((position) => tasks[position]?.id ?? []))];
  });
}

/** Null when the line names no task and does not say "none" either. */
function positionsIn(
  { value, line }: Field,
  task: Dependent,
  positions: Map<string, number>,
  notes: Notes,
): number[] | null {
  if (saysNone(value)) return [];
  const text = toAscii(value);
  const outsideRemarks = mentionsIn(text.replace(/\([^()]*\)/g, ' '), positions);
  const mentions = outsideRemarks.length > 0 ? outsideRemarks : mentionsIn(text, positions);
  if (mentions.length === 0) {
    notes.warn(line, `"${value}" names no task, so this line is ignored.`, 'Write task ids, or none.');
    return null;
  }
  for (const id of mentions.flat().filter((each) => !positions.has(each.toLowerCase()))) {
    const fix = `Name a task of this plan, such as ${closest(id, [...positions.keys()])}, or write none.`;
    // Long-lived plans keep stale ids on finished tasks, where they hold nothing up.
    notes[task.done ? 'warn' : 'error'](line, `There is no task ${id} to depend on.`, fix);
  }
  return mentions.flatMap((ids) => {
    const ends = ids.flatMap((id) => positions.get(id.toLowerCase()) ?? []);
    const first = Math.min(...ends);
    return ends.length === 0 ? [] : Array.from({ length: Math.max(...ends) - first + 1 }, (_, step) => first + step);
  });
}

/** Each is one id or the two ends of a range. In a phrase such as "after 1-2", words without a digit are no ids. */
function mentionsIn(text: string, positions: Map<string, number>): string[][] {
  return text.split(/[,、;]/).flatMap((item) => {
    const isOneWord = /^[\w.`*-]+$/.test(item.trim());
    const isId = (word: string): boolean => isOneWord || /\d/.test(word) || positions.has(word.toLowerCase());
    return [...item.matchAll(ID_OR_RANGE)]
      .map(([, ...ends]) => ends.filter((end) => end !== undefined && isId(end)))
      .filter((ids) => ids.length > 0);
  });
}
