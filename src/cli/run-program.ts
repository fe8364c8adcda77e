import { Command, CommanderError } from 'commander';
import { showSwallowed } from '../support/debug.js';
import { describeFault } from './faults.js';
import { withTwoDashes } from './flags.js';
import type { Exit } from './program/common.js';

interface Call {
  name: string;
  args: readonly string[];
  /** The exit code for bad usage and for faults. */
  faultCode: number;
}

/** Runs a command line of `pilot`, or of `lint` or `flow` under either of their names. Returns the exit code. */
export async function runProgram(
  { name, args, faultCode }: Call,
  define: (program: Command, exit: Exit) => void,
): Promise<number> {
  if (process.env.PILOT_DEBUG === '1') showSwallowed((line) => process.stderr.write(line));
  // `pilot status | head` closes the pipe, and a closed terminal must not end a run in mid-step.
  for (const stream of [process.stdout, process.stderr]) stream.off('error', ignore).on('error', ignore);
  const program = new Command(name).exitOverride().showHelpAfterError('Add --help to see what this command takes.');
  let exitCode = 0;
  define(program, (code) => {
    exitCode = code;
  });
  program.addHelpText('after', '\nLong flags take one dash or two.');
  try {
    await program.parseAsync(withTwoDashes(args, program), { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : faultCode;
    process.stderr.write(`${describeFault(error)}\n`);
    return faultCode;
  }
}

/** One function, so that a process that runs many command lines keeps one listener. */
function ignore(): void {}
