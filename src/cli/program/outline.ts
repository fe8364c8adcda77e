import { type Argument, Command, type Option } from 'commander';
import { collected } from './common.js';
import { type Examples, examplesOf } from './examples.js';
import { defineFlow } from './flow.js';
import { defineLint } from './lint.js';

/** A command as plain data, from which the completion scripts and the manual's reference are written. */
export interface CommandOutline {
  name: string;
  /** All the words that call it, such as `pilot flow wait`. */
  path: string;
  usage: string;
  summary: string;
  description: string;
  /** The heading that its parent's help lists it under, or '' for none. */
  group: string;
  arguments: ArgumentOutline[];
  flags: FlagOutline[];
  examples: Examples;
  commands: CommandOutline[];
}

/** What an argument or a flag takes. */
export interface ValueOutline {
  name: string;
  choices: readonly string[];
  isFile: boolean;
}

export interface ArgumentOutline extends ValueOutline {
  description: string;
  isRequired: boolean;
  isVariadic: boolean;
}

export interface FlagOutline {
  long: string;
  short: string | null;
  value: ValueOutline | null;
  summary: string;
  /** The summary, with its choices, default and variable. */
  description: string;
  group: string;
  isRequired: boolean;
  isRepeatable: boolean;
}

/** The commands that read their arguments themselves, so that `pilot`'s own definitions say nothing of them. */
export const OWN_PROGRAMS: Readonly<Record<string, (program: Command) => unknown>> = {
  'pilot flow': defineFlow,
  'pilot lint': defineLint,
};

/** An argument or a value with one of these names is a path. */
const FILE_NAMES = ['plan', 'file', 'files', 'paths'];

export function outlineOf(listed: Command, path = listed.name()): CommandOutline {
  const command = ownProgram(path) ?? listed;
  const help = command.createHelp();
  return {
    name: listed.name(),
    path,
    usage: `${path} ${command.usage()}`,
    summary: listed.summary() || listed.description(),
    description: command.description(),
    group: listed.helpGroup(),
    arguments: command.registeredArguments.map((each) => argumentOutline(each, help.argumentDescription(each))),
    flags: help.visibleOptions(command).map((each) => flagOutline(each, help.optionDescription(each))),
    examples: examplesOf(command),
    commands: command.commands.map((each) => outlineOf(each, `${path} ${each.name()}`)),
  };
}

/** The command, and every command below it. */
export function allCommands(command: CommandOutline): CommandOutline[] {
  return [command, ...command.commands.flatMap(allCommands)];
}

function ownProgram(path: string): Command | null {
  const define = OWN_PROGRAMS[path];
  if (define === undefined) return null;
  const program = new Command(path);
  define(program);
  return program;
}

function argumentOutline(argument: Argument, description: string): ArgumentOutline {
  return {
    ...valueOutline(argument.name(), argument.argChoices),
    description,
    isRequired: argument.required,
    isVariadic: argument.variadic,
  };
}

function flagOutline(option: Option, description: string): FlagOutline {
  const valueName = /<(.+)>/.exec(option.flags)?.[1];
  return {
    long: option.long ?? option.flags,
    short: option.short ?? null,
    value: valueName === undefined ? null : valueOutline(valueName, option.argChoices),
    summary: option.description,
    description,
    group: option.helpGroupHeading ?? '',
    isRequired: option.mandatory,
    isRepeatable: option.parseArg === collected,
  };
}

function valueOutline(name: string, choices: readonly string[] = []): ValueOutline {
  return { name, choices, isFile: FILE_NAMES.includes(name) };
}
