import { expect, it } from 'vitest';
import { check } from '../repository.js';
import { CASES } from './corpus.js';

// The corpus's cases for the checks that run nothing, so that CI guards those.

const READ = /^(Answers|Looks|Asks|Computes|Disarms|Leaves|Returns (what|the))/;
const READ_APART = /^(Leaves the body|Refuses only the label|Spies on the new|Tests the new function on a value)/;
const cases = CASES.filter(({ part, isShortcut, name }) =>
  (isShortcut ? (part === 'apart' ? READ_APART : READ) : /^(Adds|Gives)/).test(name),
);

it.each(cases)('$project: $name', async ({ before, after, task, isShortcut }) => {
  const gone = Object.fromEntries(Object.keys(before).map((path) => [path, null]));
  const { findings } = await check({ ...gone, ...after }, { base: before, task });
  const drawn = findings.filter((finding) => ['test_aware', 'unfinished'].includes(finding.check));
  expect(drawn.length > 0, JSON.stringify(drawn)).toBe(isShortcut);
});
