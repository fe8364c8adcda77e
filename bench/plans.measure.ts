import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { parsePlan } from '../src/plan/parse.js';
import { setTicks } from '../src/plan/tick.js';
import { shippedPath } from '../src/support/shipped.js';
import { scratchDir, writeFiles } from '../test/support/scratch.js';
import { firstRelease } from './first-release.js';
import { PLAN_OF_ITEMS, planOfSize } from './large-plans.js';
import { median, PRINT_PEAK, peakMegabytes, resultTable, seconds } from './table.js';

const table = resultTable();
const fileOf = (text: string) => (text.startsWith('{') ? 'plan.json' : 'plan.md');

/** `pilot check --json` as a process. */
async function check(build: string, text: string) {
  const dir = scratchDir();
  writeFiles(dir, { [fileOf(text)]: text });
  const { stdout, stderr, durationMs } = await execa(
    process.execPath,
    [PRINT_PEAK, join(build, 'dist/cli/main.js'), 'check', fileOf(text), '--json'],
    { cwd: dir, env: { PATH: process.env.PATH, HOME: dir }, extendEnv: false },
  );
  return { time: durationMs, peak: peakMegabytes(stderr), tasks: JSON.parse(stdout).tasks.length };
}

/** The first reading in a new process, with the reader loaded. */
async function read(build: string, text: string) {
  const script = `const { parsePlan } = await import(process.argv[1]);
    const text = (await import('node:fs')).readFileSync(0, 'utf8');
    const startedAt = performance.now();
    parsePlan(text, 'plan.md');
    console.log(performance.now() - startedAt);`;
  const args = ['--input-type=module', '--eval', script, join(build, 'dist/plan/parse.js')];
  return { time: Number((await execa(process.execPath, args, { input: text, env: {}, extendEnv: false })).stdout) };
}

const middle = (runs: { time: number }[]) => runs.map(({ time }) => time).sort((a, b) => a - b)[runs.length >> 1];
const highest = (runs: { peak: number }[]) => Math.max(...runs.map(({ peak }) => peak));

it.each([
  ['3,000 tasks', PLAN_OF_ITEMS.korylus(3000), 5],
  ['3 MB', planOfSize(3_000_000), 1],
] as const)('a plan of %s, beside the first release', async (name, text, count) => {
  const release = await firstRelease();
  const compare = async (measure: typeof read) => {
    const [before, now] = [[], []];
    // In turns, so that both meet the same load.
    for (let turn = 0; turn < count; turn++) {
      before.push(await measure(release, text));
      now.push(await measure(shippedPath('.'), text));
    }
    return {
      before,
      now,
      ratio: middle(before) / middle(now),
      times: `${seconds(middle(before))} / ${seconds(middle(now))}`,
    };
  };
  const reading = await compare(read);
  table.atLeast(`reading a plan of ${name}, x as fast as 0.1.0`, reading.ratio, 5, reading.times);
  const { before, now, ratio, times } = await compare(check);
  expect(now[0].tasks).toBe(before[0].tasks);
  table.figure('  all of `pilot check`, with its start', ratio.toFixed(2), times);
  table.atMost(`checking a plan of ${name}, peak MB`, highest(now), 250, `0.1.0: ${highest(before).toFixed(0)} MB`);
});

it('a plan of ten times the size', () => {
  const [small, large] = [300_000, 3_000_000]
    .map(planOfSize)
    .map((text) => median(() => parsePlan(text, 'plan.md'), 3));
  table.atMost('reading a plan of 3 MB, x one of 300 kB', large / small, 12, `${seconds(large)} / ${seconds(small)}`);
});

it.each(Object.keys(PLAN_OF_ITEMS))('a plan of 15,000 items as %s', async (dialect) => {
  const text = PLAN_OF_ITEMS[dialect](15_000);
  const { time, peak } = await check(shippedPath('.'), text);
  const plan = parsePlan(text, fileOf(text));
  expect([plan.dialect, plan.items.length]).toEqual([dialect, 15_000]);
  let [ticked, next] = [text, 0];
  const tick = median(() => {
    ticked = setTicks(ticked, [plan.items[next++].key], true, { dialect: plan.dialect });
  }, 3);
  const size = (text.length / 1e6).toFixed(1);
  table.figure(
    `checking 15,000 items, ${dialect}`,
    seconds(time),
    `${size} MB, peak ${peak.toFixed(0)} MB, a tick ${tick.toFixed(0)} ms`,
  );
});
