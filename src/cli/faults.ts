import { describeProblem, InputError, isDiskFull, messageOf, PilotError } from '../support/errors.js';
import { counted, plain } from '../support/text.js';

/** Words for a fault. Only one that pilot did not foresee shows a stack. */
export function describeFault(error: unknown): string {
  if (error instanceof InputError) {
    const lines = error.problems.map((problem) => `  ${describeProblem(problem)}`);
    return plain([`pilot: ${counted(lines.length, 'problem')} to mend:`, ...lines].join('\n'));
  }
  if (error instanceof PilotError) return plain(`pilot: ${error.message.trimEnd()}\n${error.cure}`);
  if (isDiskFull(messageOf(error))) {
    return 'pilot: The disk is full.\nFree some space and run again: at most the step in progress is lost.';
  }
  if (error instanceof Error && 'syscall' in error) return plain(`pilot: ${error.message}\nMend that and run again.`);
  return plain(`pilot: Something unforeseen went wrong.\n${error instanceof Error ? error.stack : error}`);
}
