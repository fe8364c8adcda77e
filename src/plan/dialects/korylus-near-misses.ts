import { readField } from '../fields/labels.js';
import { allCheckboxesOf } from '../items/checkboxes.js';
import { isChecks, partsOf } from '../items/headings.js';
import { linesIn, linesWithoutComments, type Markdown, sectionsOf, spanOf } from '../markdown.js';
import type { Notes } from '../problems/notes.js';
import { fencesOf } from '../problems/open-blocks.js';
import { warnOfUnread } from '../problems/unread.js';
import { toAscii } from '../tasks/ids.js';
import { type Item, JAPANESE_TASKS_HEADING, taskSections } from './korylus-items.js';

export const TASK_LINE = '"- [ ] **1-1**: Title"';

const BULLET = /^[\s>]*(?:[-*+・•](?!\*)|\d+[.)]|#+)?\s*/;
const LOOKS_LIKE_BOX = /^(?:\[.{0,3}\](?!\()|[☐☑✅])\s*/u;
/** A bracket, or a sign that may be one in another form. */
const MAY_HAVE_BOX = /\[|[^ -~]/;
const BOLD_ID = /^\*\*[a-z.-]*\d[\w.-]*:?\*\*|^\*\*N-\d/i;
const PLAIN_ID = /^\w{1,4}[-.]\d\w*:/;

/** Warns of each line that its author probably meant as a task or a field, and that is not read as one. */
export function warnOfNearMisses(markdown: Markdown, items: readonly Item[], notes: Notes): void {
  const starts = new Set(items.map((item) => item.first));
  const inTask = linesIn(items);
  const inSection = linesIn(taskSections(markdown));
  const inFence = linesIn(fencesOf(markdown));
  const firstLine = spanOf(markdown.tree).first;
  linesWithoutComments(markdown).forEach((written, index) => {
    const line = firstLine + index;
    if (starts.has(line) || inFence.has(line) || (inTask.has(line) && !MAY_HAVE_BOX.test(written))) return;
    const text = toAscii(written).replace(BULLET, '');
    const hasBox = LOOKS_LIKE_BOX.test(text);
    const hasId = [BOLD_ID, PLAIN_ID].some((id) => id.test(text.replace(LOOKS_LIKE_BOX, '')));
    if (inTask.has(line)) {
      const fix = `If it is a task of its own, write it unindented as ${TASK_LINE}.`;
      if (hasBox && hasId) notes.warn(line, 'This line is read as part of the task above it.', fix);
    } else if (!inSection.has(line)) {
      const message = 'This line looks like a task, but is not in the task list.';
      if (hasBox && hasId) notes.warn(line, message, 'Put it under a "## Tasks" heading.');
    } else if (hasBox || hasId) {
      notes.warn(line, 'This line looks like a task, but is not read as one.', `Write it unindented as ${TASK_LINE}.`);
    } else if (readField(text, line)) {
      notes.warn(line, 'This field belongs to no task.', "Indent it as far as the box on its task's line.");
    }
  });
}

/** Boxes in a task are its criteria. Elsewhere they are checks or the options of a question, if their heading says so. */
export function warnOfUnreadInKorylus(markdown: Markdown, items: readonly Item[], notes: Notes): void {
  const named = new Set(notes.warnings.flatMap(({ line }) => line ?? []));
  const inDoneTask = linesIn(items.filter(({ done }) => done));
  const boxes = inDoneTask.size === 0 ? [] : allCheckboxesOf(markdown);
  notes.warnOfEach(
    boxes
      .filter(({ first, done, text }) => !done && inDoneTask.has(first) && !named.has(first) && /^\d+[.-]\d/.test(text))
      .map(({ first }) => first),
    'This open box is part of a ticked task, so it is not run.',
    `Untick that task, or write this one unindented as ${TASK_LINE}.`,
  );
  const sections = taskSections(markdown);
  // The Japanese template has boxes and numbered headings all through its requirements and design.
  const asides =
    sections[0]?.name === JAPANESE_TASKS_HEADING
      ? sectionsOf(markdown).filter(({ name }) => name !== JAPANESE_TASKS_HEADING)
      : [
          ...sectionsOf(markdown).filter(({ name }) => name === 'design'),
          ...partsOf(markdown).flatMap((part) => (isChecks(part) ? { first: part.line, last: part.last } : [])),
        ];
  const explained = linesIn([...items, ...asides]);
  for (const line of named) explained.add(line);
  warnOfUnread(markdown, { explained, items: items.map(({ first }) => first), passages: new Set() }, notes);
}
