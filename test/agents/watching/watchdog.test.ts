import { afterEach, expect, test, vi } from 'vitest';
import { type Alarm, Watchdog } from '../../../src/agents/watching/watchdog.js';

const MINUTE = 60_000;

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
  vi.restoreAllMocks();
});

function watching() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] });
  vi.spyOn(performance, 'now').mockImplementation(() => Date.now());
  const alarms: Alarm[] = [];
  return { alarms, watchdog: new Watchdog({ step: 10 * MINUTE, idle: 2 * MINUTE }, (alarm) => alarms.push(alarm)) };
}

test('two hours of a suspended machine count for nothing', () => {
  const { alarms } = watching();
  vi.setSystemTime(Date.now() + 120 * MINUTE);
  vi.advanceTimersByTime(MINUTE);
  expect(alarms).toEqual([]);
  vi.advanceTimersByTime(5 * MINUTE);
  expect(alarms).toEqual(['idle']);
});

test('output puts off the idle limit, but not the step limit', () => {
  const { alarms, watchdog } = watching();
  for (let minute = 0; minute < 11; minute++) {
    watchdog.sawOutput();
    vi.advanceTimersByTime(MINUTE);
  }
  expect(alarms).toEqual(['timeout']);
});
