import { type Checkbox, checkboxesOf } from '../items/checkboxes.js';
import { asOneSection, hasHeadings, headingUnits } from '../items/heading-units.js';
import { bySection, splitId, unitOf } from '../items/units.js';
import { assemble } from '../tasks/assemble.js';
import { batchesOf } from '../tasks/grouping.js';
import type { Dialect, Reading } from './dialect.js';

const ID = /[A-Z]{1,4}-?\d+[a-z]?|\d+(?:[.-]\d+)+/;
const STORY_HEADING = /^(US-?\d+)\s*[:：.—–-]\s*(.*)$/i;
const NOT_NOW = /^\W*(?:optional|future(?: enhancements)?|nice[ -]to[ -]haves?)\W*$/i;

/** Any other file with checkboxes. */
export const checklist: Dialect = {
  name: 'checklist',
  recognises: (markdown): boolean => checkboxesOf(markdown).length > 0,
  read(markdown, grouping, notes): Reading {
    const boxes = checkboxesOf(markdown);
    if (hasHeadings(markdown, STORY_HEADING)) {
      const units = headingUnits(markdown, STORY_HEADING).map(({ unit }) => unit);
      notes.warn(
        units[0]?.line ?? 1,
        'Each user story is read as one item, and its boxes as its criteria.',
        'Boxes outside the stories are not run.',
      );
      return assemble(markdown, { units, batches: batchesOf(asOneSection(units), grouping, 'item') }, notes);
    }
    const read = new Map(boxes.map((box) => [box, unitOf(markdown, box, ...idAndTitle(box))]));
    const isPutOff = ({ headings }: Checkbox): boolean => headings.some(({ text }) => NOT_NOW.test(text));
    const putOff = boxes.find((box) => isPutOff(box) && !box.done);
    if (putOff)
      notes.warn(
        putOff.first,
        'Items under an Optional or Future heading are not run.',
        'Move those that you want under another heading.',
      );
    const sections = bySection(
      markdown,
      boxes.filter((box) => !isPutOff(box)),
      ({ headings }) => headings.at(-1),
      (box) => read.get(box) ?? unitOf(markdown, box, '', box.text),
    );
    return assemble(markdown, { units: [...read.values()], batches: batchesOf(sections, grouping, 'item') }, notes);
  },
};

function idAndTitle({ text }: Checkbox): [string, string] {
  const [id, title] = splitId(text, ID);
  return id === id.replace(/^[a-z]+/, '') ? [id, title.replace(/^[—–-]\s+/, '')] : ['', text];
}
