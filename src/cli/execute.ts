import { CommanderError } from 'commander';
import { showSwallowed } from '../support/debug.js';
import { withTwoDashes } from './flags.js';
import { createProgram } from './program.js';

/** Runs one command line, and gives its exit code. */
export async function execute(args: readonly string[]): Promise<number> {
  if (process.env.PILOT_DEBUG === '1') showSwallowed((line) => process.stderr.write(line));
  let exitCode = 0;
  try {
    const program = createProgram((code) => {
      exitCode = code;
    });
    await program.parseAsync(withTwoDashes(args, program), { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 1;
    process.stderr.write(`${(await import('./faults.js')).describeFault(error)}\n`);
    return 1;
  }
}
