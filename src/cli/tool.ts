import { Command, CommanderError } from 'commander';
import { describeFault } from './faults.js';
import { withTwoDashes } from './flags.js';

export interface ToolCall {
  name: string;
  args: readonly string[];
  /** The exit code for bad usage and for faults. */
  faultCode: number;
}

/** Runs `lint` or `flow`, which have subcommands and exit codes of their own, under either of their names. */
export async function runTool(
  { name, args, faultCode }: ToolCall,
  define: (program: Command, exit: (code: number) => void) => void,
): Promise<number> {
  // A reader such as `head` closes the pipe early.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const program = new Command(name)
    .exitOverride()
    .showHelpAfterError('Add --help to see what this command takes.')
    .addHelpText('after', '\nLong flags take one dash or two.');
  let exitCode = 0;
  define(program, (code) => {
    exitCode = code;
  });
  try {
    await program.parseAsync(withTwoDashes(args, program), { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : faultCode;
    process.stderr.write(`${describeFault(error)}\n`);
    return faultCode;
  }
}
