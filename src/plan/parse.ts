import { parse as parsePath } from 'node:path';
import { DEFAULT_GROUPING, type Grouping, type PlanTask } from '../core/format/tasks.js';
import { InputError } from '../support/errors.js';
import { dialectOf, readAs } from './dialects/detect.js';
import { isJson, jsonDialectOf } from './json/detect.js';
import { JsonDocument } from './json/document.js';
import { checkSize } from './limits.js';
import { headingText, type Markdown, readMarkdown } from './markdown.js';
import type { Plan } from './plan.js';
import { checkCycles } from './problems/cycles.js';
import { warnOfMisspeltFields, warnOfMisspeltHeadings } from './problems/misspellings.js';
import { byLine, Notes } from './problems/notes.js';
import { warnOfOpenBlocks } from './problems/open-blocks.js';
import { checkIds } from './tasks/ids.js';
import { cacheBoxes } from './tick.js';

const MAX_CRITERIA = 60;
const REVIEW_VERDICT = /^## (?:総合評価|Overall)\s+(?:<!--[^>]*-->\s*)?\*\*(?:評価|Verdict)\*\*/m;
const ARCHIVED = /(^|\/)(changes\/archive|completed|3_done|4_wont_do)\//;

/** Throws an InputError with every problem in the file. */
export function parsePlan(text: string, file: string, grouping: Grouping = DEFAULT_GROUPING): Plan {
  refuseOtherFiles(text, file);
  try {
    return readPlan(text, file, grouping);
  } catch (error) {
    // Thousands of emphasis marks within each other are within the limits, and overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    throw new InputError([{ file, message: 'This plan is nested too deeply to read.', fix: 'Flatten its markup.' }]);
  }
}

function readPlan(text: string, file: string, grouping: Grouping): Plan {
  const notes = new Notes(file);
  const plan = isJson(text, file)
    ? readJsonPlan(new JsonDocument(text, file), grouping, notes)
    : readMarkdownPlan(text, file, grouping, notes);
  checkIds(plan.tasks, notes);
  checkCycles(plan.tasks, notes);
  // A near miss is often the cause of an error, such as no tasks or an unknown dependency.
  if (notes.errors.length > 0) throw new InputError([...byLine(notes.errors), ...byLine(notes.warnings)]);
  return {
    ...plan,
    tasks: plan.tasks.map(withFewCriteria),
    title: plan.title || nameOf(file),
    warnings: byLine(notes.warnings),
  };
}

function readJsonPlan(json: JsonDocument, grouping: Grouping, notes: Notes): Omit<Plan, 'warnings'> {
  const dialect = jsonDialectOf(json);
  return { ...dialect.read(json, grouping, notes), dialect: dialect.name };
}

function readMarkdownPlan(text: string, file: string, grouping: Grouping, notes: Notes): Omit<Plan, 'warnings'> {
  const markdown = readMarkdown(text, file);
  const dialect = dialectOf(markdown, file);
  if (dialect !== 'korylus' && REVIEW_VERDICT.test(markdown.source)) {
    throw new InputError([{ file, message: 'This is a review, not a plan.', fix: 'Name the plan that it is about.' }]);
  }
  const { boxes, parents, ...plan } = readAs(dialect, markdown, grouping, notes);
  cacheBoxes(text, dialect, { boxes, parents });
  warnOfOpenBlocks(markdown, notes);
  warnOfMisspeltFields(markdown, plan.tasks, notes);
  if (dialect === 'ralphex' || dialect === 'superpowers') warnOfMisspeltHeadings(markdown, notes);
  if (ARCHIVED.test(file) && plan.tasks.some(({ done }) => !done)) {
    notes.warn(
      1,
      'This plan lies in a folder for finished or abandoned work, yet has open items.',
      'Check that you want them done.',
    );
  }
  return { ...plan, dialect, title: titleOf(markdown) };
}

/** A reviewer must answer each one, and no answer to hundreds would be careful. */
function withFewCriteria(task: PlanTask): PlanTask {
  const rest = "All else that the task's text asks for";
  return task.criteria.length > MAX_CRITERIA
    ? { ...task, criteria: [...task.criteria.slice(0, MAX_CRITERIA - 1), rest] }
    : task;
}

function refuseOtherFiles(text: string, file: string): void {
  checkSize(text, file);
  if (text.includes('\0')) {
    throw new InputError([{ file, message: 'This is not UTF-8 text.', fix: 'Save the plan as Markdown in UTF-8.' }]);
  }
}

function nameOf(file: string): string {
  const { name, dir } = parsePath(file);
  return (['tasks', 'task-graph'].includes(name) && parsePath(dir).base) || name;
}

function titleOf({ tree }: Markdown): string {
  const heading = tree.children.filter((node) => node.type === 'heading').find(({ depth }) => depth === 1);
  return heading ? headingText(heading) : '';
}
