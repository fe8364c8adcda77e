import { expect, test } from 'vitest';
import { z } from 'zod';
import { durationSchema } from '../../src/config/duration.js';
import { readToml } from '../../src/config/toml.js';
import { problemsOf } from './problems.js';

const turn = z.strictObject({
  step: z.enum(['implement', 'review']),
  shell: z.string().optional(),
  delay: durationSchema.optional(),
  usage: z.strictObject({ weekly: z.number().max(100) }).optional(),
});
const schema = z.strictObject({ name: z.string().optional(), turn: z.array(turn).default([]) });
const problemsIn = (text) => problemsOf(() => readToml(text, 'a.toml', schema));

test('a file with a BOM and CRLF reads like a clean one', () => {
  expect(readToml('\uFEFF[[turn]]\r\nstep = "review"\r\n', 'a.toml', schema)).toEqual({ turn: [{ step: 'review' }] });
});

test('every problem names its key, line and fix, also after a multi-line string that looks like TOML', () => {
  const text = `[[turn]]
step = "implement"
shell = '''
[[turn]]
delay = 1
'''
[[turn]]
delay = 5
usage = { weekly = 101, weakly = 1 }
name = "x"
`;
  expect(problemsIn(text).map(({ line, key, fix }) => [line, key, fix])).toEqual([
    [7, 'turn[1].step', 'Set it to "implement" or "review".'],
    [8, 'turn[1].delay', 'Write text in quotes, such as "90s".'],
    [9, 'turn[1].usage.weekly', 'Write a number of at most 100.'],
    [9, 'turn[1].usage.weakly', 'Did you mean "weekly"?'],
    [10, 'turn[1].name', 'Move it to the top of the file, above the first [table].'],
  ]);
});

test('an unknown key that is like no other lists the known ones', () => {
  expect(problemsIn('colour = 1')).toMatchObject([{ line: 1, fix: 'Remove it, or use name or turn.' }]);
});

test.each([
  ['name = “x”', 'curly quotes'],
  ['name = "\\.skip"', 'single quotes'],
  ['turn = 2', 'Keep one'],
  ['name = bare-secret', 'column 8'],
])('the syntax error in %s gets its line and a fix, and the file is not quoted', (line, fix) => {
  const problems = problemsIn(`turn = []\n${line}\n`);
  expect(problems).toMatchObject([{ line: 2, fix: expect.stringContaining(fix) }]);
  expect(JSON.stringify(problems)).not.toContain('secret');
});

test.each([
  ['90s', 90_000],
  ['1h30m', 5_400_000],
  ['1h 30m', 5_400_000],
  ['500ms', 500],
  ['1.5h', 5_400_000],
  ['0s', 0],
])('the duration %s is %d milliseconds', (text, milliseconds) => {
  expect(durationSchema.parse(text)).toBe(milliseconds);
});

test.each(['', '90', '-1s', '5 minutes', '1h30'])('"%s" is not a duration', (text) => {
  expect(durationSchema.safeParse(text).success).toBe(false);
});
