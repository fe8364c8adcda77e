import { BOX } from './box.js';
import { findTaskItems, type Item } from './dialects/korylus-items.js';
import { readMarkdown, withPlainLineEnds } from './markdown.js';

/** Changes the marks in these tasks' boxes and no other character. Ids that are not in the plan are ignored. */
export function setTicks(text: string, ids: readonly string[], ticked: boolean): string {
  const wanted = new Set(ids);
  const items = findTaskItems(readMarkdown(text)).filter((item) => wanted.has(item.id) && item.done !== ticked);
  return withMarks(text, items, ticked ? 'x' : ' ');
}

/** Equal for two versions of a plan that differ only in tasks' boxes, a BOM or line ends. */
export function withoutTicks(text: string): string {
  return withMarks(withPlainLineEnds(text), findTaskItems(readMarkdown(text)), ' ').trimEnd();
}

function withMarks(text: string, items: readonly Item[], mark: string): string {
  const numbers = new Set(items.map((item) => item.first));
  const mend = (line: string): string => line.replace(BOX, (box) => `${box[0]}${mark}${box[2]}`);
  return text
    .split(/(?<=\n|\r(?!\n))/)
    .map((line, index) => (numbers.has(index + 1) ? mend(line) : line))
    .join('');
}
