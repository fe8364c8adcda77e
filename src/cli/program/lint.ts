import type { Command } from 'commander';
import { withExamples } from './examples.js';

/** Defines `pilot lint` or `koryluslint`, and returns its commands for the caller to give them actions. */
export function defineLint(program: Command): Record<'comment' | 'md', Command> {
  const name = program.name();
  withExamples(program, {
    [`${name} comment`]: 'Check every source file below this folder',
    [`${name} md`]: 'Check the Markdown that is not committed yet',
  }).description('Checks the style of Japanese text. Exits 0 when clean, 1 on violations, 2 on an error.');
  return {
    comment: withExamples(program.command('comment'), {
      [`${name} comment --base main src`]: 'Check the lines that this branch adds under src',
    })
      .description('check comments and strings in source files')
      .argument('[paths...]', 'files and folders', ['.'])
      .option('--base <ref>', 'only the lines that REF...HEAD adds'),
    md: withExamples(program.command('md'), {
      [`${name} md README.md`]: 'Check one file in full',
      [`${name} md --all --write`]: "Break every file's lines after each sentence",
    })
      .description('check Markdown: the named files, or else the lines that are not committed yet')
      .argument('[files...]', 'files to check in full')
      .option('--base <ref>', 'the lines that REF...HEAD adds, and untracked files')
      .option('--all', 'every .md file below this folder')
      .option('--write', 'break lines after each sentence'),
  };
}
