import type { RootContent } from 'mdast';
import { isTick } from '../box.js';
import type { Field } from '../fields/labels.js';
import { type Markdown, spanOf } from '../markdown.js';
import type { Notes } from '../problems/notes.js';
import { allCheckboxesOf, type Checkbox, isPending } from './checkboxes.js';
import { entriesOf, paragraphEntries } from './entries.js';
import { type Part, partsOf } from './headings.js';
import { isForPerson, personFields } from './status.js';
import { boxOf, type Group, type Unit } from './units.js';

export const TASK_HEADING =
  /^(?:task|iteration)\s+(\d+(?:[.-]\d+)*[a-z]?)\b\s*(?:\([^)]*\)\s*)?(?:[:：.—–-]\s*(.*))?$/i;

/** Steps about the way of working, which pilot does itself or which leave nothing to review. */
const PROCEDURE =
  /^(?:commit|push|git |stage )|\b(?:verify|confirm|see|ensure|watch)\b.{0,40}\bfails?\b|^run\b.{0,30}\bfailing\b|\bmove (?:this|the) plan\b|\b(?:use|load|invoke)\b.{0,40}\bskill\b/i;

const FILE_LINE = /^\s*[-*+] (?:create|modify|test|delete|update)\b[^:`]{0,20}:\s*`([^`:\s]+)/i;

/** An item that a heading or a numbered line opens, and the nodes of its text. */
export interface Passage {
  id: string;
  title: string;
  /** Its whole first line, with any tags. */
  text: string;
  mark: string | undefined;
  line: number;
  last: number;
  nodes: RootContent[];
}

const boxesByLine = new WeakMap<Markdown, Map<number, Checkbox>>();

export function hasHeadings(markdown: Markdown, pattern: RegExp): boolean {
  return partsOf(markdown).some((part) => matchOf(part, pattern) !== null);
}

/** An item for each heading that `pattern` splits into an id and a title. It ends at the next of its kind or rank. */
export function headingUnits(markdown: Markdown, pattern: RegExp, notes: Notes): Unit[] {
  const passages: (Passage & { depth: number })[] = [];
  let current: (typeof passages)[number] | undefined;
  for (const part of partsOf(markdown)) {
    const [, id, title = ''] = matchOf(part, pattern) ?? [];
    if (id !== undefined) {
      const { text, mark, line, last, depth } = part;
      current = { id, title, text, mark, line, last, depth, nodes: [] };
      passages.push(current);
    } else if (part.depth <= (current?.depth ?? 0)) current = undefined;
    if (current === undefined) continue;
    for (const node of part.nodes) current.nodes.push(node);
    const end = part.nodes.at(-1);
    current.last = end ? spanOf(end).last : part.line;
  }
  return passages.flatMap((passage, index) => {
    const unit = unitOfPassage(markdown, passage, notes);
    // Such a heading only introduces the lettered tasks below it.
    const hasSteps = unit.boxes.some(({ line }) => line !== unit.line);
    return !hasSteps && (passages[index + 1]?.depth ?? 0) > passage.depth ? [] : unit;
  });
}

/** Done by its boxes alone. What its words say is settled later, for every dialect alike. */
export function unitOfPassage(markdown: Markdown, passage: Passage, notes: Notes): Unit {
  const { id, title, text, mark, line, last, nodes } = passage;
  const lines = markdown.lines.slice(line - 1, last);
  const boxes = lines.map((_, offset) => boxAt(markdown, line + offset)).filter((box) => box !== undefined);
  const stepBoxes = boxes.map(boxOf);
  const steps = stepBoxes
    .filter((box) => !box.isNotForAgent)
    .map((box) => /^\*\*(?:step\s*[\d.]+\w?\s*[:：.]\s*)?(.+?)\*\*/i.exec(box.text)?.[1] ?? box.text);
  const hasOnlyPersonSteps = boxes.length > 0 && boxes.every((box) => isForPerson(box.text));
  return {
    id,
    title: title || id,
    line,
    heading: { text, last },
    done: (mark === undefined ? boxes.some(({ done }) => done) : isTick(mark)) && !boxes.some(isPending),
    text: lines.join('\n').trimEnd(),
    criteria: [title || id].concat(steps.filter((step) => !PROCEDURE.test(step))),
    fields: [
      ...personFields(hasOnlyPersonSteps ? '[HUMAN]' : isForPerson(title) ? title : text, line, notes),
      ...fieldsIn(markdown, nodes),
    ],
    boxes: mark === undefined ? stepBoxes : [{ line, text: `${id} ${title}`, done: isTick(mark) }, ...stepBoxes],
    verify: [],
    files: lines.map((each) => FILE_LINE.exec(each)?.[1]).filter((file) => file !== undefined),
    cites: [],
    after: [],
    isParallel: false,
    failsUntil: /^(?:write|add) (?:the )?failing\b|\(RED\)/i.test(title) ? 'next' : null,
  };
}

export function asOneSection(units: Unit[]): Group[] {
  return [{ id: '1', title: '', context: '', units }];
}

function fieldsIn(markdown: Markdown, nodes: readonly RootContent[]): Field[] {
  const fields: Field[] = [];
  for (const node of nodes) {
    if (node.type === 'list') for (const field of fieldsIn(markdown, node.children)) fields.push(field);
    else if (node.type === 'listItem' || node.type === 'paragraph') {
      const entries = node.type === 'listItem' ? entriesOf(markdown, node) : paragraphEntries(markdown, node);
      for (const entry of entries) if (entry.name !== 'text' && entry.value !== '') fields.push(entry);
    }
  }
  return fields;
}

function matchOf({ text, bare }: Part, pattern: RegExp): RegExpExecArray | null {
  return pattern.exec(text) ?? pattern.exec(bare) ?? pattern.exec(bare.replace(/ ?(?:[✅✔✓☑]\uFE0F?|\[[A-Z ]+\])/, ''));
}

function boxAt(markdown: Markdown, line: number): Checkbox | undefined {
  const boxes = boxesByLine.get(markdown) ?? new Map(allCheckboxesOf(markdown).map((box) => [box.first, box]));
  boxesByLine.set(markdown, boxes);
  return boxes.get(line);
}
