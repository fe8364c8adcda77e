import { groupBy } from '../../support/group.js';
import { allCheckboxesOf } from '../items/checkboxes.js';
import {
  bareText,
  isChecks,
  isProse,
  isQuestions,
  labelOf,
  numberOf,
  type Part,
  partAt,
  partsOf,
  withAncestors,
} from '../items/headings.js';
import { statusIn } from '../items/status.js';
import { agree, namesOf } from '../items/summaries.js';
import { linesIn, linesWithoutComments, type Markdown, numbersOfLines, spanOf } from '../markdown.js';
import type { Notes } from './notes.js';
import { fencesOf } from './open-blocks.js';

/** What a reading has made of a file's lines. */
interface Account {
  /** The lines of items, of their boxes, and of whatever else a rule or another warning explains. */
  explained: Set<number>;
  /** The first lines of the items. */
  items: number[];
  /** The headings that are items, and so own all below them. */
  passages: Set<number>;
}

const LEAD = /^(?:[\s>]|[-*+・•]|\d{1,9}[.)]|#)*/;
/** Any one sign or a word of state in brackets, or an empty-box sign. `[P]` and `[1]` are a tag and a footnote. */
const LEADING_BOX =
  /^(?:\\?[[［](?:\s{0,4}(?:[^\sP\d\]]\uFE0F?\s{0,3})?|todo|done|wip|doing|blocked|pending|in[ _-]progress)\\?[\]］](?![([])|[☐☑☒⬜🔲◻□]|\([ xX]\) )/iu;
const LATER_BOX = /(?:^|[\s|*>~])\[[ xX]\](?=$|[\s|*<~])|\|\s*[☐⬜🔲]|<input\b[^>]{0,80}checkbox/u;
const NUMBERED_LINE = /^ {0,3}(?:\d{1,9}[.)] |[-*+] \**(?:T\d+|\d+\.\d+)\b)/;
const OTHER_TASK = /^(?:task|step|todo) ?[:：]|^(?:T|US-?|TASK-?)\d+ ?[:：.—–-]/i;

/**
 * The last check of a reading: every box and task heading in the file must be explained, or its line is named. It looks
 * at the text, so it also finds what Markdown takes for no list item.
 */
export function warnOfUnread(markdown: Markdown, account: Account, notes: Notes): void {
  const parts = partsOf(markdown);
  const boxes = boxLines(markdown, account).filter((line) => !withAncestors(partAt(parts, line)).some(isQuestions));
  const real = new Set(boxes.length === 0 ? [] : allCheckboxesOf(markdown).map(({ first }) => first));
  notes.warnOfEach(
    boxes.filter((line) => real.has(line)),
    'This box belongs to no item, so it is not run.',
    'If it is work, move it into a task or write it as the others are.',
  );
  notes.warnOfEach(
    boxes.filter((line) => !real.has(line)),
    'This line looks like an item, but is not read as one.',
    'Start it with "- [ ] ", outside any quote, table or HTML.',
  );
  const named = new Set(boxes);
  notes.warnOfEach(
    boxlessSiblings(markdown, account).filter((line) => !named.has(line)),
    'This line is numbered as the items beside it are, but has no box, so it is not run.',
    'If it is work, give it one.',
  );
  notes.warnOfEach(
    unreadHeadings(markdown, account).flatMap(({ line }) => (named.has(line) ? [] : line)),
    'This heading looks like a task, but is not read as one.',
    'If it is work, write it as the other tasks are.',
  );
}

function boxLines(markdown: Markdown, { explained }: Account): number[] {
  const fenced = linesIn(fencesOf(markdown));
  return numbersOfLines(linesWithoutComments(markdown), (written, line) => {
    if (written === '' || explained.has(line) || fenced.has(line)) return false;
    const text = written.slice(0, 2000).replace(/`[^`]*`/g, 'code');
    return LEADING_BOX.test(text.replace(LEAD, '')) || LATER_BOX.test(text);
  });
}

function boxlessSiblings({ tree, lines }: Markdown, { items, explained }: Account): number[] {
  const starts = new Set(items);
  return tree.children.flatMap((list) => {
    const firsts = list.type === 'list' ? list.children.map((item) => spanOf(item).first) : [];
    const isNumbered = (line: number): boolean => NUMBERED_LINE.test(lines[line - 1] ?? '');
    return firsts.some((line) => starts.has(line))
      ? firsts.filter((line) => !explained.has(line) && isNumbered(line))
      : [];
  });
}

function unreadHeadings(markdown: Markdown, { explained, items, passages }: Account): Part[] {
  const parts = partsOf(markdown);
  const holders = new Set<Part>();
  for (const line of [...items, ...explained])
    for (let part = partAt(parts, line); part && !holders.has(part); part = part.parent) holders.add(part);
  if (parts.every((part) => holders.has(part))) return [];
  const itemNames = items.map((line) => bareText(markdown.lines[line - 1]?.replace(/^[^[]{0,20}\[.\]/, '') ?? ''));
  const read = groupBy([...[...holders].map(({ bare }) => bare), ...itemNames].map(namesOf), ({ name }) => name);
  // A phase has its number once in a plan, but steps may start from 1 in each section.
  const isReadElsewhere = ({ bare }: Part): boolean => {
    const { name, title } = namesOf(bare);
    const same = read.get(name)?.slice(0, 50) ?? [];
    return same.some((other) => !/^(?:step|task) /.test(name) || agree(other.title, title));
  };
  // Among numbered sections, or headings that are mostly tasks, the odd one out is a task too.
  const mostlyWork = new Set(
    [...groupBy(parts, ({ parent }) => parent).values()].flatMap((siblings) => {
      const numbered = siblings.filter(({ bare }) => numberOf(bare));
      const isList = (siblings[0].parent?.depth ?? 1) > 1 && siblings.some(({ line }) => passages.has(line));
      if (isList) return siblings.filter(({ bare }) => !/\b(?:notes?|summary|details|files|order)\b/i.test(bare));
      return numbered.filter((part) => holders.has(part)).length * 2 >= numbered.length ? numbered : [];
    }),
  );
  return parts.filter((part) => {
    if (holders.has(part) || isReadElsewhere(part)) return false;
    const above = withAncestors(part.parent);
    const word = labelOf(part.bare)?.word;
    const isTask = word === 'task' || OTHER_TASK.test(part.bare);
    if (word === undefined && !isTask && (!mostlyWork.has(part) || isProse(part) || isChecks(part))) return false;
    if (above.some(({ line }) => passages.has(line))) return word === 'task';
    if (isTask) return true;
    const isTitle = part === parts[0] && part.depth === 1;
    const isInProse = above.some(
      (each) => each.depth > 1 && (isProse(each) || isChecks(each) || (!holders.has(each) && isReadElsewhere(each))),
    );
    return !isTitle && !isInProse && !['done', 'cancelled', 'deferred'].includes(statusIn(part.text) ?? '');
  });
}
