import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { shippedPath } from '../../src/support/shipped.js';
import { processesIn } from '../support/processes.js';
import { exits, planOf, project, requestChanges } from '../support/project.js';
import { containersOf } from '../support/sandboxes.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

type Runtime = 'host' | 'docker';

const DEMO = shippedPath('examples/demo');
const RUN = ['run', 'plan.md', '--script', shippedPath('examples/demo-script.toml')];
const STEPS = [
  '1-1 implement',
  '1-1 review',
  '1-2 implement',
  '1-2 rework',
  '1-2 review',
  '1-3 implement',
  '1-3 review',
  '1-3 fix',
  '1-3 review',
];

export function demoProject(runtime: Runtime, env = {}) {
  const paths = readdirSync(DEMO, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(DEMO, path)).isFile(),
  );
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(DEMO, path), 'utf8')]));
  const shop = project({ runtime, env, files, plan: files['plan.md'], config: { gate: { commands: ['npm test'] } } });
  return { ...shop, runtime };
}

type Demo = ReturnType<typeof demoProject>;

/** The trees of a night on which nothing went wrong. */
export async function calmNight(runtime: Runtime) {
  const shop = demoProject(runtime);
  await exits(0, shop.pilot(...RUN));
  return treesOf(shop);
}

/** One night, killed once before and once after one in `oneIn` of its journal's lines. */
export async function crashAtBoundaries(runtime: Runtime, oneIn: number) {
  const dir = scratchDir();
  writeFiles(dir, { notes: '' });
  const shop = demoProject(runtime, { CRASH_NOTES: join(dir, 'notes'), CRASH_ONE_IN: String(oneIn) });
  return untilDone(shop, () =>
    shop.start(RUN, shop.root, ['--import', join(import.meta.dirname, 'crash-at-boundaries.mjs')]),
  );
}

/** One night, in which each of the first `most` runs is killed at a random moment. */
export function killAtRandom(runtime: Runtime, random: () => number, most: number) {
  const shop = demoProject(runtime);
  return untilDone(shop, (kills) => {
    const running = shop.pilot(...RUN);
    if (kills < most) void sleep(300 + random() * 5000).then(() => running.kill('SIGKILL'));
    return running;
  });
}

/** Eight independent tasks in four lanes, which may end in any order. Returns the number of kills. */
export async function killLanesAtRandom(random: () => number, most: number) {
  const ids = Array.from({ length: 8 }, (_, index) => `1-${index + 1}`);
  const shop = {
    ...project({ plan: planOf(...ids.map((id) => `**${id}**: Write\n  - Depends on: none`)) }),
    runtime: 'host' as const,
  };
  const kills = await untilItEnds(shop, (count) => {
    const running = shop.run('--jobs', '4');
    if (count < most) void sleep(300 + random() * 5000).then(() => running.kill('SIGKILL'));
    return running;
  });
  const order = shop.events('task_finished').map(({ task }) => task);
  const lastGated = order.map(
    (task) => shop.events('gate_finished').findLast((event) => event.task === task && event.result.passed).result.tree,
  );
  expect(shop.git('log', '--reverse', '--format=%T', `main..plan-${order.at(-1)}`).split('\n')).toEqual(lastGated);
  expect(shop.filesOn(`plan-${order.at(-1)}`).filter((path) => path.endsWith('.txt'))).toEqual(
    ids.map((id) => `${id}.txt`),
  );
  expect(shop.events('attempt_finished').filter(({ outcome }) => outcome.kind !== 'failed')).toHaveLength(16);
  return kills;
}

/**
 * Five tasks with `--ahead`, of which the second and the fourth get a fix that the task ahead must be replayed on. It is killed
 * before and after every line of its journal, or with `random` at `most` random moments. Returns the number of kills.
 */
export async function killAhead(runtime: Runtime, random?: () => number, most = 0) {
  const ids = ['1-1', '1-2', '1-3', '1-4', '1-5'];
  const dir = scratchDir();
  writeFiles(dir, { notes: '' });
  const turns = [
    ...['1-2', '1-4'].flatMap((task) => [
      { task, step: 'review', result: requestChanges() },
      { task, step: 'review' },
    ]),
    { step: 'fix', shell: 'echo fixed > $PILOT_TASK.txt' },
  ];
  const env = { CRASH_NOTES: join(dir, 'notes'), CRASH_ONE_IN: '1' };
  const shop = { ...project({ runtime, env, turns, plan: planOf(...ids.map((id) => `**${id}**: Write`)) }), runtime };
  const kills = await untilItEnds(shop, (count) => {
    const flags = random ? [] : ['--import', join(import.meta.dirname, 'crash-at-boundaries.mjs')];
    const running = shop.start(['run', 'plan.md', '--script', shop.script, '--ahead'], shop.root, flags);
    if (random && count < most) void sleep(300 + random() * 5000).then(() => running.kill('SIGKILL'));
    return running;
  });
  const { tasks } = JSON.parse(shop.read('tmp/koryluspilot/plan/state.json'));
  for (const [index, { work }] of tasks.entries()) {
    const [tip, below] = [ids[index], ids[index - 1] ?? 'base'].map((id) => shop.git('rev-parse', `plan-${id}`));
    expect([work.start.commit, work.reviews.at(-1).commit]).toEqual([below, tip]);
    expect(work.gates.at(-1).result).toMatchObject({ passed: true, tree: shop.git('rev-parse', `${tip}^{tree}`) });
  }
  expect(ids.map((id) => shop.git('show', `plan-1-5:${id}.txt`))).toEqual(['note', 'fixed', 'note', 'fixed', 'note']);
  expect(shop.events('attempt_finished').filter(({ outcome }) => outcome.kind !== 'failed')).toHaveLength(14);
  expect(shop.events('task_started').filter(({ buildsOn }) => buildsOn)).toHaveLength(4);
  return kills;
}

async function untilDone(shop: Demo, start: (kills: number) => ReturnType<Demo['pilot']>) {
  const kills = await untilItEnds(shop, start);
  checkHistory(shop);
  return { kills, trees: treesOf(shop) };
}

async function untilItEnds(shop: Demo, start: (kills: number) => ReturnType<Demo['pilot']>) {
  for (let kills = 0; ; kills++) {
    const running = start(kills);
    const { signal } = await running;
    await expect.poll(() => leftRunning(shop), { timeout: 5000, interval: 50 }).toEqual([]);
    // The next run would clear a stop, and so hide it or go round for ever.
    expect(shop.events('stopped')).toEqual([]);
    if (signal === 'SIGKILL') continue;
    await exits(0, running);
    return kills;
  }
}

async function leftRunning({ runtime, dir, dataDir }: Demo) {
  const containers = runtime === 'docker' ? await containersOf(dataDir) : [];
  return [
    ...processesIn(realpathSync(dir)),
    ...containers.filter(({ State }) => State === 'running').map(({ Names }) => Names),
  ];
}

function checkHistory(shop: Demo) {
  const passedGates = shop.events('gate_finished').filter(({ result }) => result.passed);
  expect(shop.git('log', '--reverse', '--format=%T', 'main..plan-1-3').split('\n')).toEqual(
    passedGates.map(({ result }) => result.tree),
  );
  const { tasks } = JSON.parse(shop.read('tmp/koryluspilot/plan/state.json'));
  const ended = tasks.flatMap(({ plan, work }) =>
    work.attempts
      .filter(({ outcome }) => outcome !== null && outcome.kind !== 'failed')
      .map(({ step }) => `${plan.id} ${step}`),
  );
  expect(ended).toEqual(STEPS);
  expect(shop.git('status', '--porcelain')).toBe('');
  expect(readdirSync(join(shop.dataDir, 'shop/hub.git')).filter((name) => name.startsWith('scratch-'))).toEqual([]);
}

function treesOf(shop: Demo) {
  return ['plan-1-1', 'plan-1-2', 'plan-1-3'].map((branch) => shop.git('rev-parse', `${branch}^{tree}`));
}
