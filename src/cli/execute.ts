import { defineCommands } from './program.js';
import { runProgram } from './run-program.js';

/** Runs one command line of `pilot`, and gives its exit code. */
export function execute(args: readonly string[]): Promise<number> {
  return runProgram({ name: 'pilot', args, faultCode: 1 }, defineCommands);
}
