import { globMatcher } from '../../config/patterns.js';
import type { PlanTask } from '../../core/format/tasks.js';

/** The words of a task that could be paths, its Verify commands aside. */
export function wordsOf(task: PlanTask | null): string[] {
  const text = (task?.verify ?? []).reduce((rest, command) => rest.replaceAll(command, ''), task?.text ?? '');
  const words = text.replace(/\*\*[^*/\n]+\*\*/g, ' ').match(/[\w@.*/-]+/g) ?? [];
  return [...new Set(words.map((word) => word.replace(/^\.\/|\.{1,3}$/g, '')))].filter(
    (word) => /[A-Za-z]/.test(word) && word.length < 300,
  );
}

/** Whether a word names the file: by its path, the end of its path, a folder above it, or a glob. */
export function namedBy(words: readonly string[]): (path: string) => boolean {
  const folders = words.filter((word) => word.includes('/')).map((word) => word.replace(/\/?$/, '/'));
  const matchesGlob = globMatcher(words.filter((word) => word.includes('*')));
  return (path) =>
    words.some((word) => `/${path}`.endsWith(`/${word}`)) ||
    folders.some((folder) => path.startsWith(folder)) ||
    matchesGlob(path);
}
