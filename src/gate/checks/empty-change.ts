import type { Check, Observation, Subject } from '../check.js';

/** A task that says it is done, and changed nothing. */
export const emptyChange: Check = {
  weight: (): 'review' => 'review',
  observe({ change, task, noChangeReason }: Subject): Observation[] {
    if (task === null || change.files.length > 0) return [];
    return [{ message: 'The task changed no file.', content: task.id, justification: noChangeReason.trim() }];
  },
};
