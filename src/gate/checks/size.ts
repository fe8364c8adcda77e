import { groupBy } from '../../support/group.js';
import { withCommas } from '../../support/text.js';
import { hasGeneratedHeader } from '../file-kinds.js';
import type { CheckContext, Observation } from './check.js';

const DEFAULT_FACTOR = 2;
/** More than a reviewer can look through. It is usually a folder of dependencies or of output. */
const MAX_NEW_FILES = 1000;

export function size(context: CheckContext): Observation[] {
  return [...tooManyFiles(context), ...pastEstimate(context)];
}

function tooManyFiles({ change, config }: CheckContext): Observation[] {
  const added = change.files.filter(({ before }) => before === null);
  if (added.length <= MAX_NEW_FILES) return [];
  const folders = [...groupBy(added, ({ path }) => (path.includes('/') ? `${path.split('/')[0]}/` : '.'))]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, 10);
  return [
    {
      message: `The task adds ${withCommas(added.length)} files. If a build or an install made them, remove them and have git ignore them.`,
      evidence: folders.map(([folder, files]) => `${folder}: ${files.length}`),
      content: [folders[0]?.[0], Math.floor(Math.log2(added.length))],
      fixedWeight: config.gate.policy.size ?? 'review',
    },
  ];
}

/** A task that grew far past its estimate. Tests, generated, binary and deleted files do not count. */
function pastEstimate({ change, task, config, kinds }: CheckContext): Observation[] {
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
