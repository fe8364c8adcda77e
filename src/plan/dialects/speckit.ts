import { counted } from '../../support/text.js';
import { type Checkbox, checkboxesOf } from '../items/checkboxes.js';
import { bySection, splitId, type Unit, unitOf } from '../items/units.js';
import type { Markdown } from '../markdown.js';
import type { Dialect, Outline } from './dialect.js';

const ID = /T\d+(?:[.-]\d+)*[a-z]?/;
const TAGS = /\[(?:P\d?|US\d[\w, -]*)\]\s*/g;

/** `- [ ] T012 [P] [US1] text`, in phases. */
export const speckit: Dialect = {
  name: 'speckit',
  taskPer: 'section',
  recognises(markdown): boolean {
    const boxes = checkboxesOf(markdown);
    return boxes.filter(hasId).length > boxes.length / 2;
  },
  read(markdown, notes): Outline {
    const all = checkboxesOf(markdown);
    const boxes = all.filter(hasId);
    const others = all.filter((box) => !hasId(box));
    const sections = bySection(markdown, boxes, phaseOf, (box) => read(markdown, box));
    if (others[0] !== undefined) {
      const message = `${counted(others.length, 'checkbox')} without a T-id, from here on, ${others.length === 1 ? 'is' : 'are'} read as criteria of the last task.`;
      notes.warn(others[0].first, message.replace('checkboxs', 'checkboxes'), 'Give an id to any that is a task.');
      const last = sections.at(-1)?.units.at(-1);
      last?.criteria.push(...others.filter(({ done }) => !done).map(({ text }) => text));
    }
    const putOff = boxes.find(({ mark }) => mark === '~');
    if (putOff)
      notes.warn(
        putOff.first,
        'Items marked [~], from here on, are open and will be done.',
        'Tick or remove those that should not be.',
      );
    return { sections };
  },
};

function hasId({ text }: Checkbox): boolean {
  return splitId(text, ID)[0] !== '';
}

function phaseOf({ headings }: Checkbox): Checkbox['headings'][number] | undefined {
  return headings.findLast(({ text }) => /^(?:phase\s+\d|WP\d)/i.test(text)) ?? headings.find(({ depth }) => depth > 1);
}

function read(markdown: Markdown, box: Checkbox): Unit {
  const [id, rest] = splitId(box.text, ID);
  const unit = unitOf(markdown, box, id, rest.replace(TAGS, ''));
  // The template has a story's tests written first, and they pass only once all of its code is there.
  const isEarlyTest =
    /^tests for user story|\bTDD\b|tests? first/i.test(box.headings.at(-1)?.text ?? '') &&
    box.headings.at(-1) !== phaseOf(box);
  return {
    ...unit,
    cites: rest.match(/(?<=\[)US\d+/g) ?? [],
    after: /\(depends on ([^)]*)\)/i.exec(rest)?.[1]?.match(new RegExp(ID, 'g')) ?? [],
    isParallel: rest.includes('[P]'),
    failsUntil: isEarlyTest ? 'section_end' : unit.failsUntil,
  };
}
