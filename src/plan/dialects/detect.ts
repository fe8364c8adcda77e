import type { DialectName, Grouping } from '../../core/format/tasks.js';
import { checkboxesOf } from '../items/checkboxes.js';
import { splitId, unitOf } from '../items/units.js';
import { headingText, type Markdown, splitAtHeadings } from '../markdown.js';
import type { Reading } from '../plan.js';
import type { Notes } from '../problems/notes.js';
import { assemble } from '../tasks/assemble.js';
import { batchesOf } from '../tasks/grouping.js';
import { checklist } from './checklist.js';
import type { Dialect } from './dialect.js';
import { kiro } from './kiro.js';
import { readKorylus } from './korylus.js';
import { findTaskItems, JAPANESE_TASKS_HEADING, taskSections } from './korylus-items.js';
import { openspec } from './openspec.js';
import { ralphex } from './ralphex.js';
import { speckit } from './speckit.js';
import { superpowers } from './superpowers.js';

/** The first that recognises a plan reads it, unless it is in pilot's own format. */
const DIALECTS = [superpowers, ralphex, speckit, kiro, openspec, checklist];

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
  const outline = dialect.read(own, notes);
  const first = assemble(own, outline, batchesOf(outline.sections, grouping, dialect.taskPer), notes);
  const units = checkboxesOf(feedback).map((box) => unitOf(feedback, box, ...splitId(box.text, /fb\d+-\d+/)));
  const batches = units.map((unit) => ({ id: unit.id || 'fb', title: unit.title, context: '', units: [unit] }));
  const added = assemble(feedback, { sections: batches }, batches, notes);
  const after = first.tasks.slice(-1).map(({ id }) => id);
  return {
    ...first,
    items: [...first.items, ...added.items],
    tasks: [...first.tasks, ...added.tasks.map((task, index) => (index === 0 ? { ...task, dependsOn: after } : task))],
    boxes: new Map([...first.boxes, ...added.boxes]),
  };
}

/** The phases that pilot appends have one form, whatever the dialect. */
function splitOffFeedback(markdown: Markdown): [own: Markdown, feedback: Markdown] {
  const phases = splitAtHeadings(markdown, 2).filter(({ heading }) => FEEDBACK_HEADING.test(headingText(heading)));
  const feedback = new Set(phases.flatMap(({ heading, nodes }) => [heading, ...nodes]));
  const part = (wanted: boolean): Markdown => ({
    ...markdown,
    tree: { ...markdown.tree, children: markdown.tree.children.filter((node) => feedback.has(node) === wanted) },
  });
  return [part(false), part(true)];
}
