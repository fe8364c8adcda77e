import type { PlanTask } from '../../core/format/tasks.js';
import type { Notes } from '../problems/notes.js';
import { type Field, saysNone } from './labels.js';

/** Reads `db (one table, one index), deps`. */
export function readProtectedAreas({ value, line }: Field, notes: Notes): PlanTask['protectedAreas'] {
  if (saysNone(value)) return [];
  const fix = 'Write the areas as in "db (a tags table), deps".';
  const items = splitOutsideBrackets(value);
  if (!items) notes.error(line, 'The brackets in this list of protected areas do not pair up.', fix);
  return (items ?? []).map((item) => {
    const [, written = '', note = ''] = /^([^(（]*)(?:[(（](.*)[)）])?/s.exec(item) ?? [];
    const name = written.normalize('NFKC').replace(/[`*]/g, '').trim().toLowerCase();
    if (name === '') notes.error(line, 'A protected area here has no name.', fix);
    return { name, note: note.trim() };
  });
}

function splitOutsideBrackets(value: string): string[] | null {
  const items = [''];
  let depth = 0;
  for (const character of value) {
    if ('(（'.includes(character)) depth += 1;
    if (')）'.includes(character)) depth -= 1;
    if (depth < 0) return null;
    if (depth === 0 && ',，、'.includes(character)) items.push('');
    else items[items.length - 1] += character;
  }
  return depth === 0 ? items.filter((item) => item.trim() !== '') : null;
}
