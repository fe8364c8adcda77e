import type { FeedbackPhase } from '../../core/format/records.js';
import { oneLine } from '../../support/text.js';
import { readField } from '../fields/labels.js';
import { personFields } from '../items/status.js';
import { pathsIn, type Unit } from '../items/units.js';
import { Notes } from '../problems/notes.js';
import { keysOf } from '../tasks/assemble.js';

interface Entry extends Pick<Unit, 'id' | 'title' | 'line' | 'done' | 'leftOut' | 'criteria' | 'after'> {
  paragraphs: string[];
}

export const FEEDBACK_ID = /^fb\d+-\d+$/;

/** An entry of a JSON plan as an item. Only pilot's own feedback tasks have field lines in their text. */
export function unitOfEntry({ paragraphs, criteria, ...entry }: Entry, notes: Notes): Unit {
  const heading = `${entry.id} ${entry.title}`.trim();
  const text = [heading, ...paragraphs].filter(Boolean).join('\n\n');
  const fields = FEEDBACK_ID.test(entry.id)
    ? text.split('\n').flatMap((line) => readField(line, entry.line) ?? [])
    : [];
  return {
    text,
    criteria: [heading, ...criteria],
    fields: [...fields.filter(({ name }) => name === 'protected'), ...personFields(entry.title, entry.line, notes)],
    boxes: [],
    verify: [],
    files: pathsIn(text),
    cites: [],
    isParallel: false,
    failsUntil: null,
    ...entry,
  };
}

export function meantAmong<T extends Unit>(units: readonly T[], isMeant: (key: string, words: string) => boolean): T[] {
  const keys = keysOf(units, new Notes(''));
  return units.filter((unit) => !unit.leftOut && isMeant(keys.get(unit) ?? '', `${unit.id} ${unit.title}`));
}

export function feedbackEntries({
  round,
  version,
  tasks,
}: FeedbackPhase): { id: string; title: string; details: string[]; description: string }[] {
  return tasks.map(({ title, details, protected_areas }, index) => {
    const areas = protected_areas.map((name) => name.replace(/[^\w-]/g, '')).filter(Boolean);
    const declared = areas.length === 0 ? '' : `\nProtected: ${areas.join(', ')}`;
    return {
      id: `fb${round}-${index + 1}`,
      title: oneLine(title),
      // An agent's words must not pass for a field.
      details: details
        .map((each) => oneLine(each, 2000))
        .flatMap((each) => (readField(each, 0) === null ? each || [] : each.replace(/[:：]/, ' -'))),
      description: `Feedback on report ${version}.${declared}`,
    };
  });
}
