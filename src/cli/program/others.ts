import { Argument, type Command } from 'commander';
import { SHELLS } from '../completion/shells.js';
import type { Exit } from './common.js';
import { withExamples } from './examples.js';

/** The commands that have nothing to do with a run. */
export function defineOthers(program: Command, exit: Exit): void {
  handOver(program, 'flow', 'pass a plan between interactive agents').action(async (args) =>
    exit(await (await import('../commands/flow.js')).flow('pilot flow', args)),
  );

  handOver(program, 'lint', 'check the style of Japanese text').action(async (args) =>
    exit(await (await import('../commands/lint.js')).lint('pilot lint', args)),
  );

  withExamples(program.command('completion'), {
    'eval "$(pilot completion bash)"': 'In ~/.bashrc',
    'eval "$(pilot completion zsh)"': 'In ~/.zshrc, after compinit',
    'pilot completion fish | source': 'In ~/.config/fish/config.fish',
  })
    .summary('print a completion script for your shell')
    .description('print a script with which your shell completes commands, flags and files')
    .addArgument(new Argument('<shell>', 'your shell').choices(SHELLS))
    .action(async (shell) => exit((await import('../commands/completion.js')).completion(shell, program)));
}

/** A command that is also a program of its own, and so reads its arguments itself. */
function handOver(program: Command, name: string, description: string): Command {
  return withExamples(program.command(name), { [`pilot ${name} --help`]: 'List its commands' })
    .description(description)
    .argument('[args...]')
    .allowUnknownOption()
    .helpOption(false);
}
