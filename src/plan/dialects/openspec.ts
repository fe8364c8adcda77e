import { checkboxesOf } from '../items/checkboxes.js';
import { bySection, splitId, unitOf } from '../items/units.js';
import type { Dialect, Outline } from './dialect.js';

const ID = /\d+(?:\.\d+)+[a-z]?/;
const CRITERIA_HEADING = /^(?:\d+\.\s*)?(?:acceptance|success) criteria$/i;

/** `- [ ] 2.3 text` under `## 2. Title`. Deeper boxes are steps. */
export const openspec: Dialect = {
  name: 'openspec',
  taskPer: 'section',
  recognises(markdown): boolean {
    const boxes = checkboxesOf(markdown);
    const numbered = boxes.filter(
      ({ text, headings }) => splitId(text, ID)[0] !== '' && headings.some((each) => /^\d+\./.test(each.text)),
    );
    return numbered.length > boxes.length / 2;
  },
  read(markdown, notes): Outline {
    const sections = bySection(
      markdown,
      checkboxesOf(markdown),
      ({ headings }) =>
        headings.findLast(({ text }) => /^\d+\.?\s/.test(text)) ?? headings.find(({ depth }) => depth > 1),
      (box) => unitOf(markdown, box, ...splitId(box.text, ID), notes),
    );
    for (const { title, units } of sections.filter((section) => CRITERIA_HEADING.test(section.title))) {
      const fix = 'An agent is asked to make them hold. Remove their boxes if they are only there to be checked.';
      notes.warn(units[0]?.line ?? 1, `The boxes under "${title}" are read as items.`, fix);
    }
    return { sections };
  },
};
