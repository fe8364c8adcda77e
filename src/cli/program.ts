import type { Command } from 'commander';
import { ownVersion } from '../support/shipped.js';
import type { Exit } from './program/common.js';
import { withExamples } from './program/examples.js';
import { defineFollowing } from './program/following.js';
import { defineOthers } from './program/others.js';
import { defineRunning } from './program/running.js';
import { defineSetup } from './program/setup.js';
import { defineStack } from './program/stack.js';

/** Only the definitions are loaded here. A command's code is loaded when it is called, so that pilot starts quickly. */
export function defineCommands(program: Command, exit: Exit): void {
  withExamples(program, {
    'pilot demo': 'See a whole run, with no account',
    'pilot init': 'In your repository: write a config',
    'pilot login implementer && pilot login reviewer': 'Sign the agents in',
    'pilot doctor --fix': 'Try the config, and mend it',
    'pilot run plan.md': 'Work through a plan',
    'pilot report': 'Check the result in the morning',
  })
    .description('Works through a plan with coding agents, and leaves a stack of reviewed branches and a report.')
    .version(ownVersion());

  defineSetup(program.commandsGroup('Commands to set up:'), exit);
  defineRunning(program.commandsGroup('Commands to run a plan:'), exit);
  defineFollowing(program.commandsGroup('Commands to follow a run:'), exit);
  defineStack(program.commandsGroup('Commands for finished work:'), exit);
  defineOthers(program.commandsGroup('Other commands:'), exit);
  program.helpCommand('help [command]', "show a command's flags and examples");
}
