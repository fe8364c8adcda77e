import { hasGeneratedHeader } from '../file-kinds.js';
import type { CheckContext, Observation } from './check.js';

const DEFAULT_FACTOR = 2;

/** A task that grew far past its estimate. Tests, generated, binary and deleted files do not count. */
export function size({ change, task, config, kinds }: CheckContext): Observation[] {
  const expected = task?.expectedLines ?? null;
  if (expected === null) return [];
  const files = change.files
    .filter((file) => !kinds.isTest(file.path) && !kinds.isGenerated(file))
    .filter(
      ({ before, after }) =>
        after !== null && !after.text.includes('\0') && !(before === null && hasGeneratedHeader(after.text)),
    )
    .map(({ path, added, removed }) => ({ path, lines: added.length + removed.length }))
    .sort((a, b) => b.lines - a.lines);
  const total = files.reduce((sum, { lines }) => sum + lines, 0);
  // A task of tests alone expects 0 lines, and may still touch a few.
  if (total <= (expected || 10) * (config.gate.sizeFactor ?? DEFAULT_FACTOR)) return [];
  const message = `${total} lines of implementation changed, against an estimate of ${expected}.`;
  // By order of size, so that a review's small fix does not void a waiver.
  return [
    {
      message,
      evidence: files.map(({ path, lines }) => `${path}: ${lines}`),
      content: [task?.id, Math.floor(Math.log2(total))],
    },
  ];
}
