import { Command } from 'commander';
import { asShell } from '../../src/cli/program/examples.js';
import {
  type ArgumentOutline,
  allCommands,
  type CommandOutline,
  type FlagOutline,
  outlineOf,
} from '../../src/cli/program/outline.js';
import { defineCommands } from '../../src/cli/program.js';
import { groupBy } from '../../src/support/group.js';
import { code, fenced, GENERATED, page, table } from './markdown.js';

const INTRODUCTION = `This page lists every command with its arguments and flags, as \`pilot COMMAND --help\` does. A long flag takes one dash
or two, and its value follows a space or \`=\`. \`pilot --version\` prints the version. The package also installs \`pilot\` as
\`koryluspilot\`, \`pilot flow\` as \`korylusflow\` and \`pilot lint\` as \`koryluslint\`. If you are new, begin with
[Getting started](../start.md).`;

export function commandsPage(): string {
  const program = new Command('pilot');
  defineCommands(program, () => undefined);
  const { examples, commands } = outlineOf(program);
  return page([
    '# Command reference',
    GENERATED,
    fenced('sh', asShell(examples)),
    INTRODUCTION,
    ...[...groupBy(commands, ({ group }) => group)].flatMap(([group, members]) => [
      `## ${withoutColon(group)}`,
      ...table(['Command', 'What it does'], members.map(indexRow)),
      ...members.flatMap(allCommands).flatMap(section),
    ]),
  ]);
}

function indexRow({ path, summary }: CommandOutline): string[] {
  return [`[${code(path)}](#${path.replaceAll(' ', '-')})`, sentence(summary)];
}

function section({ path, usage, description, examples, arguments: args, flags }: CommandOutline): string[] {
  const ownFlags = flags.filter(({ long }) => long !== '--help');
  return [
    `### ${code(path)}`,
    fenced('sh', asShell(examples)),
    sentence(description),
    `Usage: ${code(usage)}`,
    ...table(['Argument', 'Meaning'], args.map(argumentRow)),
    ...[...groupBy(ownFlags, ({ group }) => group)].flatMap(([group, members]) =>
      table([withoutColon(group) || 'Option', 'Meaning'], members.map(flagRow)),
    ),
  ];
}

function argumentRow({ name, description, isRequired, isVariadic }: ArgumentOutline): string[] {
  const term = `${name}${isVariadic ? '...' : ''}`;
  return [code(isRequired ? `<${term}>` : `[${term}]`), sentence(description)];
}

function flagRow({ long, short, value, description, isRequired }: FlagOutline): string[] {
  const term = `${short === null ? '' : `${short}, `}${long}${value === null ? '' : ` <${value.name}>`}`;
  return [code(term), `${sentence(description)}${isRequired ? ' Required.' : ''}`];
}

function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${text.endsWith('.') ? '' : '.'}`;
}

function withoutColon(heading: string): string {
  return heading.replace(/:$/, '');
}
