import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 3000;

/** Asks ever less often until the answer is yes. False when the time ran out first. */
export async function waitFor(timeout: number, isDone: () => Promise<boolean>): Promise<boolean> {
  const deadline = performance.now() + timeout;
  for (let pause = FIRST_PAUSE_MS; !(await isDone()); pause = Math.min(pause * 1.1, LONGEST_PAUSE_MS)) {
    if (performance.now() > deadline) return false;
    await sleep(pause);
  }
  return true;
}
