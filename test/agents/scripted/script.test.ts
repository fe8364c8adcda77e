import { expect, test } from 'vitest';
import { parseScript, turnFor } from '../../../src/agents/scripted/script.js';

const script = parseScript(
  `turn = [
    { step = "implement", shell = "any" },
    { task = "1-1", step = "implement", shell = "first" },
    { task = "1-1", step = "implement", shell = "second", delay = "2s", usage = { resets_in = "1m" } },
  ]`,
  'script.toml',
);

test.each([
  ['a task plays its own first turn', '1-1', 'implement', 0, 'first'],
  ['a finished attempt moves on', '1-1', 'implement', 1, 'second'],
  ['the last turn repeats', '1-1', 'implement', 5, 'second'],
  ['a task without a turn of its own plays the general one', '1-2', 'implement', 0, 'any'],
  ['a step without a turn does nothing', '1-1', 'review', 0, undefined],
])('%s', (_, task, step, playedBefore, shell) => {
  expect(turnFor(script, { task, step, playedBefore }).shell).toBe(shell);
});

test('durations are read as milliseconds', () => {
  expect(script.turns[2]).toMatchObject({ delay: 2000, usage: { resets_in: 60_000 } });
});

test('an empty script is valid', () => {
  expect(parseScript('', 'script.toml')).toEqual({ turns: [] });
});

test('every problem is reported at once, with its line and the nearest key', () => {
  const text = '[[turn]]\nstep = "review"\nshel = "ls"\n[[turn]]\nstep = "fix"\nfault = "fire"\ndelay = "soon"';
  expect(() => parseScript(text, 'script.toml')).toThrow(
    expect.objectContaining({
      problems: [
        expect.objectContaining({ line: 3, fix: 'Did you mean "shell"?' }),
        expect.objectContaining({ line: 6, fix: expect.stringContaining('"usage_limit"') }),
        expect.objectContaining({ line: 7, message: 'This is not a duration.' }),
      ],
    }),
  );
});

test('a time to try again needs an overload', () => {
  const turn = '[[turn]]\nstep = "replan"\nretry_after = "2s"\n';
  expect(parseScript(`${turn}fault = "overloaded"`, 'script.toml').turns).toMatchObject([{ retry_after: 2000 }]);
  expect(() => parseScript(turn, 'script.toml')).toThrow(
    expect.objectContaining({ problems: [expect.objectContaining({ line: 3 })] }),
  );
});
