import type { CheckContext, Observation } from './check.js';

/** A task that says it is done, and changed nothing. */
export function emptyChange({ change, task, noChangeReason }: CheckContext): Observation[] {
  if (task === null || change.files.length > 0) return [];
  return [{ message: 'The task changed no file.', content: task.id, justification: noChangeReason.trim() }];
}
