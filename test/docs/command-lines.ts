import { basename } from 'node:path';
import { Command, CommanderError } from 'commander';
import { withTwoDashes } from '../../src/cli/flags.js';
import { OWN_PROGRAMS } from '../../src/cli/program/outline.js';
import { defineCommands } from '../../src/cli/program.js';

/** What each installed name stands for. */
const NAMES = new Map([
  ['pilot', []],
  ['koryluspilot', []],
  ['korylusflow', ['flow']],
  ['koryluslint', ['lint']],
]);

/** A comment, a redirection with its target, an operator, or a word. */
const TOKEN = /#.*|\d?[<>]+&? *[^\s|&;)]*|[|&;()\n]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s|&;()<>"'\\])+/g;

/** Words that may come before a program's name: a variable, a keyword, a wrapper, or a field of a crontab. */
const LEADING = /^(\w+=.*|if|then|else|do|while|until|!|env|exec|nohup|time|npx|[\d*][\d*,/-]*)$/s;

/** The arguments of each call of pilot in a piece of shell. */
export function pilotCalls(shell: string): string[][] {
  const commands: string[][] = [[]];
  const substituted: string[][] = [];
  for (const [token] of shell.replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    if (/^[|&;()\n]$/.test(token)) commands.push([]);
    else if (!/^(#|\d?[<>])/.test(token)) {
      commands.at(-1)?.push(token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/g, '$1$2'));
      for (const [, inner = ''] of token.matchAll(/\$\((.+?)\)/g)) substituted.push(...pilotCalls(inner));
    }
  }
  const calls = commands.flatMap((words) => {
    const [program = '', ...args] = words.slice(words.findIndex((word) => !LEADING.test(word)));
    const implied = NAMES.get(basename(program));
    return implied === undefined ? [] : [[...implied, ...args]];
  });
  return [...calls, ...substituted];
}

/** What the real parser says against these arguments, or null. No command is run. */
export function refusalOf(args: string[], define = (each: Command): unknown => defineCommands(each, () => {})) {
  const program = new Command('pilot').exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  define(program);
  let refusal: string | null = null;
  for (const command of program.commands) {
    const own = OWN_PROGRAMS[`pilot ${command.name()}`];
    command.action(() => {
      if (own !== undefined) refusal = refusalOf(command.args, own);
    });
  }
  try {
    program.parse(withTwoDashes(args, program), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) refusal = error.message;
  }
  return refusal;
}

/** Each call in a piece of shell that the parser refuses, with its reason. */
export function refusedCalls(shell: string): string[] {
  return pilotCalls(shell).flatMap((args) => {
    const refusal = refusalOf(args);
    return refusal === null ? [] : [`pilot ${args.join(' ')}: ${refusal}`];
  });
}
