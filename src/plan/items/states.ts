import type { FullOutline } from '../dialects/dialect.js';
import { type Markdown, numbersOfLines } from '../markdown.js';
import type { Notes } from '../problems/notes.js';
import { nameOf, type Part, partAt, partsOf, withAncestors } from './headings.js';
import { isForPerson, isStruck, personFields, type Status, statusIn, statusWord } from './status.js';
import type { Unit } from './units.js';

const STATUS_LINE = /^(?:Status|STATUS|状態|状态) ?[:：](.+)$/;
/** Spares nearly every text the closer look, which passes over stars. */
const MAY_SAY_STATUS = /S\**t\**a\**t\**u\**s|状|D\**o\**n\**e|C\**o\**m\**p\**l/i;
const LABELLED_LINE = /^\p{Lu}[\p{L} ]{1,20}[:：] ?\S/u;
const PERSON_HEADING = /^(?:(?:manual|human|user) (?:steps|tasks|actions)|for (?:a |the )?(?:human|person)s?)\b/i;

type Said = Status | 'unclear' | null;

/** Applies what the words of an item, and of the headings above it, say of its state. Boxes outrank words for "done". */
export function settleStates(markdown: Markdown, { units, parents }: FullOutline, notes: Notes): void {
  const parts = partsOf(markdown);
  const saidAbove = new Map(parts.map((part) => [part, statusOfPart(markdown, part)]));
  const openSummaries = parents.filter(({ done, units: own }) => !done && own.every((unit) => unit.done));
  for (const unit of units) {
    const above = withAncestors(partAt(parts, unit.line)).filter(({ line }) => line !== unit.line);
    const personAbove = above.find(
      (part) => part.depth > 1 && (isForPerson(part.text) || PERSON_HEADING.test(nameOf(part))),
    );
    if (personAbove) unit.fields.unshift(...personFields('[HUMAN]', unit.line));
    if (unit.done) continue;
    const outer = above.find((part) => saidAbove.get(part) !== null);
    settle(unit, outer && { part: outer, said: saidAbove.get(outer) ?? null }, notes);
    if (!unit.leftOut) warnOfBoxes(unit, notes);
  }
  warnOfTableRows(markdown, units, notes);
  for (const { line, units: own } of parents.filter(({ done }) => done)) {
    if (own.some(({ done, leftOut, boxes }) => !done && !leftOut && boxes.length === 0))
      notes.warn(
        line,
        'This is ticked, but the steps that it stands for are not, so they are open.',
        'End the heading of each that is done with ✅.',
      );
  }
  notes.warnOfEach(
    openSummaries.filter((parent) => parent.units.length > 0).map(({ line }) => line),
    'This box is open, but all that it stands for is ticked, so nothing is run for it.',
    'Tick it, or add an item for what is left.',
  );
}

function settle(unit: Unit, outer: { part: Part; said: Said } | undefined, notes: Notes): void {
  const { line, heading, boxes } = unit;
  const words = heading?.text ?? unit.title;
  const inTitle = statusIn(words) ?? (heading ? statusIn(unit.title) : null);
  const own = inTitle ?? statusOfLines(unit.text.slice(0, 2000).split('\n').slice(1));
  const said = own ?? outer?.said ?? null;
  const source = own === null && outer ? `the heading on line ${outer.part.line}` : 'its words';
  if (said === 'cancelled' || said === 'deferred') {
    unit.leftOut = said;
    if (!isStruck(words))
      notes.warn(line, `This is ${said} by ${source}, so it is not run.`, 'Reword that if you want it done.');
  } else if (said === 'done' && boxes.length === 0 && (own !== null || outer?.part.depth !== 1)) unit.done = true;
  else if (boxes.length > 0 && boxes.every(({ isCancelled }) => isCancelled)) unit.leftOut = 'cancelled';
  else if (
    (said === 'done' && (own !== null || boxes.length === 0)) ||
    (said === 'unclear' && (boxes.length === 0 || words.startsWith('~~')))
  ) {
    const fix = boxes.length > 0 ? 'Tick its boxes if it is done.' : 'If it is done, end its first line with ✅.';
    notes.warn(line, `This is read as open, though ${source} may say otherwise.`, fix);
  }
}

function warnOfBoxes({ line, boxes, fields }: Unit, notes: Notes): void {
  const open = boxes.filter((box) => !box.done && !box.isCancelled && box.line !== line);
  if (boxes[0]?.line === line && boxes[0].done) {
    const message = `This box is open, so the ticked item on line ${line} is open too.`;
    notes.warnOfEach(
      open.map((box) => box.line),
      message,
      'Tick it if it is done.',
    );
  }
  if (fields.some(({ name }) => name === 'assignee')) return;
  notes.warnOfEach(
    open.filter(({ isNotForAgent }) => isNotForAgent).map((box) => box.line),
    `This step is for a person, so it stays unticked when an agent has done the rest of line ${line}.`,
    'Make it an item of its own if later work must wait for it.',
  );
}

function statusOfPart({ lines }: Markdown, part: Part): Said {
  const end = Math.min(
    part.children[0]?.line ?? part.last + 1,
    part.nodes.find(({ type }) => type === 'list')?.position?.start.line ?? part.last + 1,
  );
  const said =
    statusWord(nameOf(part)) ??
    statusIn(part.text) ??
    statusOfLines(lines.slice(part.line, Math.min(end - 1, part.line + 20)));
  // A title is about the subject as often as about the state of the plan.
  return part.depth === 1 && (said === 'cancelled' || said === 'deferred') ? 'unclear' : said;
}

/** `Status: done`, or just `✅ Done`. It counts only among the labelled lines that open a text: later it may be content. */
function statusOfLines(written: readonly string[]): Said {
  if (!written.some((line) => MAY_SAY_STATUS.test(line))) return null;
  const lines = written
    .map((line) =>
      line
        .slice(0, 300)
        .replace(/^[\s>]*(?:[-+] )?/, '')
        .replaceAll('*', '')
        .trim(),
    )
    .filter(Boolean);
  const end = lines.findIndex((line) => /^(?:```|~~~|<!--|#)/.test(line));
  const index = lines.slice(0, end < 0 ? undefined : end).findIndex((line) => STATUS_LINE.test(line));
  const [first = ''] = lines;
  const value =
    STATUS_LINE.exec(lines[index] ?? '')?.[1] ??
    (/^(?:[✅✔✓] ?)?(?:Done|DONE|Completed|COMPLETED?)\b(?! [a-z])/.test(first) ? first : undefined);
  if (value === undefined) return null;
  const word = value.replace(/^[^\p{L}]+|[^\p{L}]+$/gu, '');
  const said =
    statusWord(word) ?? (word === '' ? statusIn(value) : /done|complete|[✅✔✓]/i.test(value) ? 'unclear' : null);
  const isAtTop = lines.slice(0, Math.max(index, 0)).every((line) => LABELLED_LINE.test(line));
  return isAtTop || said === null || said === 'open' ? said : 'unclear';
}

/** A table of progress is not read, so a row that calls an open step done is named. */
function warnOfTableRows({ lines }: Markdown, units: readonly Unit[], notes: Notes): void {
  const open = new Set(
    units.flatMap(({ id, done, leftOut, boxes }) => (done || leftOut || boxes.length > 0 ? [] : id)),
  );
  const rows = numbersOfLines(lines, (line) => {
    const id = /^\| ?\**(?:[a-z]+ )?(\d[\w.-]*?)\b(?![.-]\d)/i.exec(line)?.[1];
    return id !== undefined && open.has(id) && /[✅✔✓]|\| ?\**(?:done|completed?)\b/i.test(line);
  });
  notes.warnOfEach(
    rows,
    'This row is not read, so its step is open.',
    "If it is done, end the step's heading with ✅.",
  );
}
