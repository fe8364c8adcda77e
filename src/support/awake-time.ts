const TICK = 100;
/** A longer gap between two ticks is a suspended machine. */
const LONGEST_TICK = 1000;

/** Calls `onTick` often, with the time for which the machine has been awake since. Returns the way to stop. */
export function followAwakeTime(onTick: (elapsed: number) => void): () => void {
  let elapsed = 0;
  let lastTick = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    elapsed += Math.min(now - lastTick, LONGEST_TICK);
    lastTick = now;
    onTick(elapsed);
  }, TICK);
  return () => clearInterval(timer);
}
