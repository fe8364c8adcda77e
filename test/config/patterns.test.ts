import { expect, test } from 'vitest';
import { compilePattern, globMatcher } from '../../src/config/patterns.js';

test.each([
  ['a/**', 'a'],
  ['a/**', 'a/b/.env'],
  ['a/**', 'a/line\nbreak'],
  ['a/*/**', 'a/b'],
  ['**/*.test.ts', 'x.test.ts'],
  ['**/*.yml', '.github/workflows/ci.yml'],
  ['*', '.env'],
  ['app/(shop)/**', 'app/(shop)/page.tsx'],
  ['app/\\[id\\]/*', 'app/[id]/page.tsx'],
  ['[a-c]?.go', 'b1.go'],
  ['[^x].go', 'a.go'],
  ['c++/*', 'c++/a'],
  ['!a/*', '!a/b'],
  ['{a,b}/*', '{a,b}/c'],
])('the glob %s matches %j', (glob, path) => {
  expect(globMatcher(['other', glob])(path)).toBe(true);
});

test.each([
  ['*.go', 'cmd/main.go'],
  ['**.go', 'cmd/main.go'],
  ['a/**', 'ab'],
  ['a', 'a/b'],
  ['{a,b}', 'a'],
  ['!a', 'b'],
  ['(a|b)', 'a'],
  ['[^x].go', 'x.go'],
  ['*.GO', 'a.go'],
])('the glob %s does not match %j', (glob, path) => {
  expect(globMatcher([glob])(path)).toBe(false);
});

test('an empty list of globs matches nothing', () => {
  expect(globMatcher([])('a')).toBe(false);
});

test('a pattern is unanchored and may set flags', () => {
  expect(compilePattern('(?i)drop\\s+table').test('-- DROP  TABLE users')).toBe(true);
  expect(compilePattern('^drop').test('-- drop')).toBe(false);
});

test('a pattern that would make a backtracking engine hang gives its answer', () => {
  expect(compilePattern('^(a+)+$').test(`${'a'.repeat(5000)}!`)).toBe(false);
});
