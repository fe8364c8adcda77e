import { type Checkbox, checkboxesOf } from '../items/checkboxes.js';
import { asOneSection, hasHeadings, headingUnits } from '../items/heading-units.js';
import { isChecks, nameOf, type Part, partAt, partsOf, withAncestors } from '../items/headings.js';
import { bySection, splitId, type Unit, unitOf } from '../items/units.js';
import type { Dialect, Outline } from './dialect.js';

const ID = /[A-Z]{1,4}-?\d+[a-z]?|\d+(?:[.-]\d+)+/;
const STORY_HEADING = /^(US-?\d+)\s*[:：.—–-]\s*(.*)$/i;
const NOT_NOW = /^\W*(?:optional|future(?: enhancements)?|nice[ -]to[ -]haves?)\W*$/i;

/** Any other file with checkboxes. */
export const checklist: Dialect = {
  name: 'checklist',
  taskPer: 'item',
  recognises: (markdown): boolean => checkboxesOf(markdown).length > 0,
  read(markdown, notes): Outline {
    const boxes = checkboxesOf(markdown);
    if (hasHeadings(markdown, STORY_HEADING)) {
      const units = headingUnits(markdown, STORY_HEADING, notes);
      notes.warn(
        units[0]?.line ?? 1,
        'Each user story is read as one item, and its boxes as its criteria.',
        'Boxes outside the stories are not run.',
      );
      return { sections: asOneSection(units) };
    }
    const read = (box: Checkbox): Unit => unitOf(markdown, box, ...idAndTitle(box), notes);
    const units = new Map(boxes.map((box) => [box, read(box)]));
    const isPutOff = ({ headings }: Checkbox): boolean => headings.some(({ text }) => NOT_NOW.test(text));
    notes.warnOfEach(
      boxes.filter((box) => isPutOff(box) && !box.done).map(({ first }) => first),
      'Items under an Optional or Future heading are not run.',
      'Move those that you want under another heading.',
    );
    const checks = boxes.filter((box) => withAncestors(partAt(partsOf(markdown), box.first)).some(isCriteria));
    notes.warnOfEach(
      checks.length === boxes.length ? [] : checks.filter(({ done }) => !done).map(({ first }) => first),
      'This box stands among checks, and is read as an item.',
      'An agent is asked to make it hold. Remove its box if it is only there to be checked.',
    );
    const sections = bySection(
      markdown,
      boxes.filter((box) => !isPutOff(box)),
      ({ headings }) => headings.at(-1),
      (box) => units.get(box) ?? read(box),
    );
    return { sections, units: [...units.values()] };
  },
};

/** Boxes under Testing or Validation are as often work to do. */
function isCriteria(part: Part): boolean {
  return isChecks(part) && !/^(?:testing|validation|test plan)/i.test(nameOf(part));
}

function idAndTitle({ text }: Checkbox): [string, string] {
  const [id, title] = splitId(text, ID);
  // `splitId` ignores case, but a word such as "v2" or "utf8" is no id.
  return /^[a-z]/.test(id) ? ['', text] : [id, title.replace(/^[—–-]\s+/, '')];
}
