import { type Checkbox, checkboxesOf, withNested } from '../items/checkboxes.js';
import { bySection, splitId, type Unit, unitOf } from '../items/units.js';
import type { Markdown } from '../markdown.js';
import type { Notes } from '../problems/notes.js';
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
    const sections = bySection(markdown, boxes, phaseOf, (box) => read(markdown, box, notes));
    const nested = others.flatMap(withNested);
    notes.warnOfEach(
      nested.map(({ first }) => first),
      'This box is no item with a T-id. If open, it is read as a criterion of the last task.',
      'If it is a task, give it an id and do not indent it.',
    );
    const last = sections.at(-1)?.units.at(-1);
    for (const { text } of nested.filter(({ done }) => !done)) last?.criteria.push(text);
    const putOff = boxes.find(({ mark }) => mark === '~');
    if (putOff)
      notes.warn(
        putOff.first,
        'Items marked [~], from here on, are open and will be done.',
        'Tick or remove those that should not be.',
      );
    return { sections, explained: nested.map(({ first }) => first) };
  },
};

function hasId({ text }: Checkbox): boolean {
  return splitId(text, ID)[0] !== '';
}

function phaseOf({ headings }: Checkbox): Checkbox['headings'][number] | undefined {
  return headings.findLast(({ text }) => /^(?:phase\s+\d|WP\d)/i.test(text)) ?? headings.find(({ depth }) => depth > 1);
}

function read(markdown: Markdown, box: Checkbox, notes: Notes): Unit {
  const [id, rest] = splitId(box.text, ID);
  const unit = unitOf(markdown, box, id, rest.replace(TAGS, ''), notes);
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
