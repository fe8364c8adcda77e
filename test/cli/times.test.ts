import { expect, it } from 'vitest';
import { parseTime } from '../../src/cli/run/times.js';

const evening = new Date(2030, 0, 31, 22, 30).getTime();

it.each([
  ['07:00', new Date(2030, 1, 1, 7)],
  ['23:15', new Date(2030, 0, 31, 23, 15)],
  ['7am', new Date(2030, 1, 1, 7)],
  ['12:30 AM', new Date(2030, 1, 1, 0, 30)],
  ['8h', new Date(2030, 1, 1, 6, 30)],
  ['2030-02-02 06:00', new Date(2030, 1, 2, 6)],
])('--until %s', (text, expected) => {
  expect(parseTime(text, evening)).toBe(expected.getTime());
});

it.each(['7', '24:00', '7:60', '13pm', 'morning', '2030-13-01 06:00'])('--until %s is refused', (text) => {
  expect(() => parseTime(text, evening)).toThrow('is not a time');
});

it('refuses a date that has passed', () => {
  expect(() => parseTime('2029-02-01 07:00', evening)).toThrow('has passed');
});
