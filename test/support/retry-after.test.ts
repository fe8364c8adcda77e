import { expect, test } from 'vitest';
import { retryTimeOf } from '../../src/support/retry-after.js';

const NOW = Date.UTC(2030, 0, 1);

test.each([
  [{ 'retry-after': '300' }, NOW + 300_000],
  [{ 'retry-after': '2', 'retry-after-ms': '1500' }, NOW + 1500],
  [{ 'retry-after': 'Tue, 01 Jan 2030 00:05:00 GMT' }, NOW + 300_000],
  [{ 'retry-after': 'Tue, 01 Jan 2030 09:05:00 GMT', date: 'Tue, 01 Jan 2030 09:00:00 GMT' }, NOW + 300_000],
  [{ 'retry-after': 'Mon, 31 Dec 2029 00:00:00 GMT' }, undefined],
  [{ 'retry-after': 'in 2031' }, undefined],
  [{ 'retry-after': '-5' }, undefined],
  [{}, undefined],
])('the headers %j give the time to try again', (headers, time) => {
  expect(retryTimeOf(headers, NOW)).toBe(time);
});
