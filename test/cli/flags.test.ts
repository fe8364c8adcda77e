import { Command } from 'commander';
import { expect, it } from 'vitest';
import { withTwoDashes } from '../../src/cli/flags.js';
import { defineCommands } from '../../src/cli/program.js';

const program = new Command();
defineCommands(program, () => {});

it.each([
  ['run -approve plan.md -note=hi', 'run --approve plan.md --note=hi'],
  ['run -note -approve', 'run --note -approve'],
  ['run --restart -h', 'run --restart -h'],
  ['run -- -plan', 'run -- -plan'],
])('reads "%s" as "%s"', (typed, read) => {
  expect(withTwoDashes(typed.split(' '), program)).toEqual(read.split(' '));
});
