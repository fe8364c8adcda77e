import { Command } from 'commander';
import { expect, it, vi } from 'vitest';
import { execute } from '../../src/cli/execute.js';
import { allCommands, outlineOf } from '../../src/cli/program/outline.js';
import { defineCommands } from '../../src/cli/program.js';
import { pilotCalls, refusedCalls } from './command-lines.js';

const program = new Command('pilot');
defineCommands(program, () => {});

async function helpOf(words: string[]) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    expect(await execute([...words, '--help'])).toBe(0);
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}

it.each(allCommands(outlineOf(program)).map(({ path }) => path))('`%s --help` has examples that work', async (path) => {
  const words = path.split(' ').slice(1);
  const examples = /^Examples:\n((?: {2}.*\n|\n)+)/m.exec(await helpOf(words))?.[1] ?? '';
  expect(pilotCalls(examples).map((args) => args.slice(0, words.length))).toContainEqual(words);
  expect(refusedCalls(examples)).toEqual([]);
});
