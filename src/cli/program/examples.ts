import type { Command } from 'commander';

/** What each line of shell is for, by that line. */
export type Examples = Readonly<Record<string, string>>;

const EXAMPLES = new WeakMap<Command, Examples>();

/** Ends the command's `--help` with these examples. The manual's reference shows them too. */
export function withExamples(command: Command, examples: Examples): Command {
  EXAMPLES.set(command, examples);
  return command.addHelpText('after', () => `\nExamples:\n${asShell(examples).replace(/^(?=.)/gm, '  ')}`);
}

export function examplesOf(command: Command): Examples {
  return EXAMPLES.get(command) ?? {};
}

/** Each line under its purpose as a comment, so that all of it can be pasted. */
export function asShell(examples: Examples): string {
  return Object.entries(examples)
    .map(([line, purpose]) => `# ${purpose}\n${line}`)
    .join('\n\n');
}
