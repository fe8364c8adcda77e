import { setTimeout as sleep } from 'node:timers/promises';

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Rejects with the signal's reason when it aborts. */
  waitUntil(time: number, signal: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: Date.now,
  async waitUntil(time: number, signal: AbortSignal): Promise<void> {
    // Timers stand still while the machine sleeps, so one long timer would end late.
    while (Date.now() < time && !signal.aborted) {
      await sleep(Math.min(time - Date.now(), 1000), undefined, { signal }).catch(() => undefined);
    }
    signal.throwIfAborted();
  },
};
