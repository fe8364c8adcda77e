import type { DialectName, Grouping } from '../../core/format/tasks.js';
import { allCheckboxesOf, checkboxesOf, isPending } from '../items/checkboxes.js';
import { isChecks, partAt, partsOf, withAncestors } from '../items/headings.js';
import { settleStates } from '../items/states.js';
import { withSummariesJoined } from '../items/summaries.js';
import { splitId, unitOf } from '../items/units.js';
import { checkCount } from '../limits.js';
import { headingText, type Markdown, splitAtHeadings } from '../markdown.js';
import type { Reading } from '../plan.js';
import type { Notes } from '../problems/notes.js';
import { warnOfUnread } from '../problems/unread.js';
import { assemble } from '../tasks/assemble.js';
import { batchesOf } from '../tasks/grouping.js';
import { checklist } from './checklist.js';
import type { Dialect, FullOutline } from './dialect.js';
import { kiro } from './kiro.js';
import { readKorylus } from './korylus.js';
import { findTaskItems, JAPANESE_TASKS_HEADING, taskSections } from './korylus-items.js';
import { openspec } from './openspec.js';
import { ralphex } from './ralphex.js';
import { speckit } from './speckit.js';
import { steps } from './steps.js';
import { superpowers } from './superpowers.js';

/** The first that recognises a plan reads it, unless it is in pilot's own format. */
const DIALECTS = [superpowers, ralphex, speckit, kiro, openspec, steps, checklist];

/** A tool's own folder is a better clue than the text. */
const TOOL_FOLDERS: [RegExp, Dialect][] = [
  [/(^|\/)openspec\/changes\/.+\/tasks\.md$/, openspec],
  [/(^|\/)\.kiro\/specs\/.+\/tasks\.md$/, kiro],
];

const FEEDBACK_HEADING = /^(?:Phase |フェーズ)fb\d+:/;

/** With nothing to go by it is pilot's own, whose messages say how to write a plan. */
export function dialectOf(markdown: Markdown, path: string): DialectName {
  // Its other boxes are multiple-choice questions, never work.
  const hasEmptyTaskList = taskSections(markdown).some(
    ({ name, nodes }) => name === JAPANESE_TASKS_HEADING && !nodes.some(({ type }) => type === 'list'),
  );
  if (hasEmptyTaskList || findTaskItems(markdown).length > 0) return 'korylus';
  const [own] = splitOffFeedback(markdown);
  const byFolder = TOOL_FOLDERS.find(([pattern]) => pattern.test(path))?.[1];
  const fitsFolder = byFolder === kiro ? /\[.\]\*? +\**\d+\./.test(own.source) : checklist.recognises(own, path);
  return ((fitsFolder && byFolder) || DIALECTS.find((dialect) => dialect.recognises(own, path)))?.name ?? 'korylus';
}

export function readAs(name: DialectName, markdown: Markdown, grouping: Grouping, notes: Notes): Reading {
  const dialect = DIALECTS.find((each) => each.name === name);
  if (dialect === undefined) return readKorylus(markdown, notes);
  const [own, feedback] = splitOffFeedback(markdown);
  const feedbackLines = allCheckboxesOf(feedback).map(({ first }) => first);
  const read = dialect.read(own, notes);
  checkCount((read.units ?? read.sections.flatMap(({ units }) => units)).length, 'items', notes.file);
  const outline = withSummariesJoined(own, read, notes);
  settleStates(own, outline, notes);
  accountForBoxes(own, { ...outline, explained: [...(outline.explained ?? []), ...feedbackLines] }, dialect, notes);
  const first = assemble(own, outline, batchesOf(outline.sections, grouping, dialect.taskPer), notes);
  const units = checkboxesOf(feedback).map((box) => unitOf(feedback, box, ...splitId(box.text, /fb\d+-\d+/)));
  const batches = units.map((unit) => ({ id: unit.id || 'fb', title: unit.title, context: '', units: [unit] }));
  const added = assemble(feedback, { sections: batches }, batches, notes);
  const after = first.tasks.slice(-1).map(({ id }) => id);
  return {
    ...first,
    items: [...first.items, ...added.items],
    tasks: [...first.tasks, ...added.tasks.map((task, index) => (index === 0 ? { ...task, dependsOn: after } : task))],
    leftOut: [...first.leftOut, ...added.leftOut],
    boxes: new Map([...first.boxes, ...added.boxes]),
  };
}

/**
 * Deals with the boxes that belong to no item. Where headings are the items, those under a heading such as Verification
 * become criteria of the last open item. The others are warned of.
 */
function accountForBoxes(markdown: Markdown, outline: FullOutline, dialect: Dialect, notes: Notes): void {
  const { units, parents } = outline;
  const explained = new Set([
    ...units.flatMap(({ line, boxes }) => [line, ...boxes.map((box) => box.line)]),
    ...parents.map(({ line }) => line),
    ...(outline.explained ?? []),
  ]);
  const boxes = allCheckboxesOf(markdown);
  const last = units.findLast(({ heading, leftOut, done }) => heading && !leftOut && !done);
  const areChecksRead = units.some(({ heading }) => heading);
  for (const box of areChecksRead ? boxes.filter(({ first }) => !explained.has(first)) : []) {
    if (!withAncestors(partAt(partsOf(markdown), box.first)).some(isChecks)) continue;
    explained.add(box.first);
    if (isPending(box) && !/\bmanual/i.test(box.text)) last?.criteria.push(box.text);
  }
  // Kiro writes this mark for work under way. Other tools write it for work that is called off.
  const dashed = dialect === kiro ? [] : boxes.filter(({ mark, first }) => mark === '-' && explained.has(first));
  notes.warnOfEach(
    dashed.filter(isPending).map(({ first }) => first),
    'The mark [-] is read as open.',
    'If this is cancelled, strike its text through with ~~.',
  );
  const passages = new Set(units.flatMap(({ heading, line }) => (heading ? line : [])));
  warnOfUnread(markdown, { explained, items: units.map(({ line }) => line), passages }, notes);
}

/** The phases that pilot appends have one form, whatever the dialect. */
function splitOffFeedback(markdown: Markdown): [own: Markdown, feedback: Markdown] {
  const phases = splitAtHeadings(markdown, 2).filter(({ heading }) => FEEDBACK_HEADING.test(headingText(heading)));
  // The same object keeps what has been worked out about it.
  if (phases.length === 0) return [markdown, { ...markdown, tree: { ...markdown.tree, children: [] } }];
  const feedback = new Set(phases.flatMap(({ heading, nodes }) => [heading, ...nodes]));
  const part = (wanted: boolean): Markdown => ({
    ...markdown,
    tree: { ...markdown.tree, children: markdown.tree.children.filter((node) => feedback.has(node) === wanted) },
  });
  return [part(false), part(true)];
}
