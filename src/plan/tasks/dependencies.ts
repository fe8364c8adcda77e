import { closest } from 'fastest-levenshtein';
import { type Field, saysNone } from '../fields/labels.js';
import { checkCount } from '../limits.js';
import type { Notes } from '../problems/notes.js';
import { toAscii } from './ids.js';

export interface Dependent {
  id: string;
  done: boolean;
  /** The ids of steps nested in the task. To depend on one is to depend on the task. */
  stepIds: string[];
  dependsFields: Field[];
}

/** Each suggestion compares an id with all the others. */
const MAX_SUGGESTIONS = 100;
const ID_OR_RANGE = /([0-9a-z]+(?:[-._][0-9a-z]+)*)(?:\s*(?:~|\.{2,3}|\s(?:to|through)\s)\s*([0-9a-z][\w.-]*\b))?/gi;

/** The ids that each task depends on. A task that does not say depends on the one before. */
export function resolveDependencies(tasks: readonly Dependent[], notes: Notes): string[][] {
  const positions = new Map<string, number>();
  for (const [index, task] of tasks.entries()) for (const id of task.stepIds) positions.set(id.toLowerCase(), index);
  for (const [index, task] of tasks.entries()) positions.set(task.id.toLowerCase(), index);

  let count = 0;
  return tasks.map((task, index) => {
    const fields = task.dependsFields.filter((field) => field.value !== '');
    const stated = fields.flatMap((field) => {
      const ranges = rangesIn(field, task, index, positions, notes);
      count += (ranges ?? []).reduce((sum, [first, last]) => sum + last - first + 1, 0);
      checkCount(count, 'dependencies', notes.file);
      return ranges === null
        ? []
        : [ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, step) => first + step))];
    });
    const wanted = stated.length > 0 ? stated.flat() : [index - 1];
    return [...new Set(wanted.flatMap((position) => tasks[position]?.id ?? []))];
  });
}

/** The positions of the tasks that a line names. Null when the line names no task and does not say "none" either. */
function rangesIn(
  { value, line }: Field,
  task: Dependent,
  index: number,
  positions: Map<string, number>,
  notes: Notes,
): [first: number, last: number][] | null {
  if (saysNone(value)) return [];
  const text = toAscii(value);
  const outsideRemarks = mentionsIn(text.replace(/\([^()]*\)/g, ' '), positions);
  const mentions = outsideRemarks.length > 0 ? outsideRemarks : mentionsIn(text, positions);
  if (mentions.length === 0) {
    notes.warn(line, `"${value}" names no task, so this line is ignored.`, 'Write task ids, or none.');
    return null;
  }
  const unknown = mentions.flat().filter((each) => !positions.has(each.toLowerCase()));
  const ranges = mentions.flatMap((ids): [number, number][] => {
    const ends = ids.flatMap((id) => positions.get(id.toLowerCase()) ?? []);
    return ends.length === 0 ? [] : [[Math.min(...ends), Math.max(...ends)]];
  });
  // In a sentence, a word with a digit is as likely a version, a ticket or a requirement as a mistyped id.
  if (unknown.length > 0 && (outsideRemarks.length === 0 || isSentence(text, mentions.flat()))) {
    const message = `${unknown[0]} is no task of this plan, so this task follows the one before it.`;
    notes.warn(line, message, 'Write task ids, or none.');
    return [...ranges, [index - 1, index - 1]];
  }
  for (const id of unknown) {
    const isFew = notes.errors.length + notes.warnings.length < MAX_SUGGESTIONS;
    const example = isFew ? closest(id.slice(0, 64), [...positions.keys()]) : positions.keys().next().value;
    const fix = `Name a task of this plan, such as ${example}, or write none.`;
    // Long-lived plans keep stale ids on finished tasks, where they hold nothing up.
    notes[task.done ? 'warn' : 'error'](line, `There is no task ${id} to depend on.`, fix);
  }
  return ranges;
}

function isSentence(text: string, ids: readonly string[]): boolean {
  const named = new Set(ids);
  const words = text.replace(/\([^()]*\)/g, ' ').match(/[0-9a-z]+(?:[-._][0-9a-z]+)*/gi) ?? [];
  return words.some((word) => !named.has(word) && !/^(?:after|and|to|through|tasks?|steps?)$/i.test(word));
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
