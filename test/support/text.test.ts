import { afterEach, expect, it, vi } from 'vitest';
import { localTime, withCommas } from '../../src/support/text.js';

afterEach(() => vi.unstubAllEnvs());

it.each(['UTC', 'Asia/Kolkata', 'America/Los_Angeles'])('writes times as Intl does in %s', (timeZone) => {
  vi.stubEnv('TZ', timeZone);
  for (const time of ['2030-01-01T03:04:05Z', '2030-07-31T23:59:59Z'])
    expect(localTime(time)).toBe(new Date(time).toLocaleString('sv', { timeZone }));
});

it.each([0, 999, 1000, 220_000, 1_234_567])('writes %d as Intl does', (count) => {
  expect(withCommas(count)).toBe(count.toLocaleString('en'));
});
