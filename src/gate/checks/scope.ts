import { posix } from 'node:path';
import type { CheckContext, Observation } from './check.js';
import { namedBy, wordsOf } from './task-paths.js';

/** Files beyond those that the task names. A task that names no source path has no scope to leave. */
export async function scope({ change, task, kinds }: CheckContext): Promise<Observation[]> {
  const words = wordsOf(task);
  const paths = words.filter((word) => word.includes('/'));
  if (paths.length === 0) return [];
  // "and/or" and "text/html" are no paths.
  const topFolders = new Set((await change.list('after')).map(({ path }) => posix.dirname(path).split('/')[0]));
  if (!paths.some((path) => topFolders.has(path.split('/')[0]))) return [];

  const isNamed = namedBy(words);
  const outside = change.files
    .filter(
      (file) => !isNamed(file.path) && !isNamed(file.oldPath) && !kinds.isTest(file.path) && !kinds.isGenerated(file),
    )
    .map(({ path }) => path);
  const message = 'Files that the task does not name are changed.';
  return outside.length === 0 ? [] : [{ path: outside[0], message, evidence: outside, content: outside }];
}
