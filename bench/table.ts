import { afterAll } from 'vitest';

/** One file's results, which are printed when it ends. A miss is a row of the table. Only a run that breaks fails. */
export function resultTable() {
  const rows: object[] = [];
  afterAll(() => console.table(rows));
  const row = (measure: string, value: number, target: string, holds: boolean, detail: string) =>
    void rows.push({ measure, result: Number(value.toFixed(2)), target, holds, detail });
  return {
    atMost: (measure: string, value: number, target: number, detail = '') =>
      row(measure, value, `≤ ${target}`, value <= target, detail),
    atLeast: (measure: string, value: number, target: number, detail = '') =>
      row(measure, value, `≥ ${target}`, value >= target, detail),
    /** For a figure that has no target. */
    figure: (measure: string, result: string, detail = '') => void rows.push({ measure, result, detail }),
  };
}

export const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(2)} s`;

export async function timed(work: () => Promise<unknown>) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function median(work: () => unknown, count: number) {
  const times = Array.from({ length: count }, () => {
    const startedAt = performance.now();
    work();
    return performance.now() - startedAt;
  });
  return times.sort((a, b) => a - b)[Math.floor(count / 2)];
}

/** A flag for Node, with which a process prints its peak memory as it ends. */
export const PRINT_PEAK = `--import=data:text/javascript,process.on('exit',()=>console.error('Peak kB:',process.resourceUsage().maxRSS))`;

export const peakMegabytes = (output: string) => Number(/Peak kB: (\d+)/.exec(output)?.[1]) / 1024;
