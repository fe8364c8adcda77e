import { parse as parsePath } from 'node:path';
import { InputError } from '../support/errors.js';
import { checkCycles } from './cycles.js';
import { readKorylus } from './dialects/korylus.js';
import { checkIds } from './ids.js';
import { headingText, type Markdown, readMarkdown } from './markdown.js';
import { byLine, Notes } from './notes.js';
import { warnOfOpenBlocks } from './open-blocks.js';
import type { Plan } from './plan.js';

const MAX_BYTES = 5 * 2 ** 20;

/** Throws an InputError with every problem in the file. */
export function parsePlan(text: string, file: string): Plan {
  refuseOtherFiles(text, file);
  try {
    return readPlan(readMarkdown(text), file);
  } catch (error) {
    // Thousands of nested quotes or lists overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    throw new InputError([{ file, message: 'This plan is nested too deeply to read.', fix: 'Flatten its lists.' }]);
  }
}

function readPlan(markdown: Markdown, file: string): Plan {
  const notes = new Notes(file);
  const plan = readKorylus(markdown, notes);
  warnOfOpenBlocks(markdown, notes);
  checkIds(plan.tasks, notes);
  checkCycles(plan.tasks, notes);
  // A near miss is often the cause of an error, such as no tasks or an unknown dependency.
  if (notes.errors.length > 0) throw new InputError([...byLine(notes.errors), ...byLine(notes.warnings)]);
  return { ...plan, title: titleOf(markdown) || parsePath(file).name, warnings: byLine(notes.warnings) };
}

function refuseOtherFiles(text: string, file: string): void {
  if (Buffer.byteLength(text) > MAX_BYTES) {
    throw new InputError([{ file, message: 'This plan is over 5 MB.', fix: 'Split it, or check the path.' }]);
  }
  if (text.includes('\0')) {
    throw new InputError([{ file, message: 'This is not UTF-8 text.', fix: 'Save the plan as Markdown in UTF-8.' }]);
  }
}

function titleOf({ tree }: Markdown): string {
  const heading = tree.children.filter((node) => node.type === 'heading').find(({ depth }) => depth === 1);
  return heading ? headingText(heading) : '';
}
