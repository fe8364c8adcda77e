import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, it } from 'vitest';
import { exits, PILOT, type Project, RECORD, RECORD_COPY } from '../test/support/project.js';
import { writeFiles } from '../test/support/scratch.js';
import { firstRelease } from './first-release.js';
import { night, shopOf, tasks } from './nights.js';
import { median, PRINT_PEAK, peakMegabytes, resultTable, seconds } from './table.js';

const table = resultTable();

/**
 * Has a build end a finished night once more, from the last task's delivery on, and gives the milliseconds from that to its
 * report. The journal is cut there and put in format 1, which every build reads.
 */
async function reportTime(shop: Project, journal: string, pilot: string) {
  const entries = journal
    .trimEnd()
    .split('\n')
    .map((line) => ({ ...JSON.parse(line), n: undefined }));
  const kept = entries.slice(
    0,
    entries.findLastIndex(({ type }) => type === 'task_delivered'),
  );
  for (const folder of ['.git/koryluspilot', 'docs/private/plans'])
    rmSync(join(shop.root, folder), { recursive: true, force: true });
  rmSync(join(shop.dataDir, 'shop/runs'), { recursive: true, force: true });
  shop.write({
    [RECORD_COPY]: [{ ...kept[0], format: 1 }, ...kept.slice(1)].map((entry) => `${JSON.stringify(entry)}\n`).join(''),
  });
  await execa(process.execPath, [pilot, 'run', 'plan.md'], { cwd: shop.root, env: shop.env, extendEnv: false });
  expect(shop.read('docs/private/plans/files/plan/report-1.html')).toContain('1-20.txt');
  return Date.parse(shop.events('report_written')[0].at) - Date.parse(shop.events('task_delivered').at(-1).at);
}

it('long: a plan of 200 tasks', async () => {
  const shop = shopOf({ plan: tasks(200) }, 'true');
  const output = await exits(0, shop.start(['run', 'plan.md', '--script', shop.script], shop.root, [PRINT_PEAK]));
  const at = (type: string, index: number) => Date.parse(shop.events(type).at(index).at);
  const [first, last] = [0, 190].map((index) => at('task_delivered', index + 9) - at('task_started', index));
  table.atMost('tasks 191-200, x tasks 1-10', last / first, 1.2, `${seconds(last)} / ${seconds(first)}`);
  // A CLI has the same work in every task, so its time shows how far the machine has drifted between the two.
  const attemptTime = (index: number) => at('attempt_finished', index) - at('attempt_started', index);
  const [early, late] = [0, 380].map((from) =>
    Array.from({ length: 20 }, (_, index) => attemptTime(from + index)).reduce((sum, time) => sum + time),
  );
  table.figure("  the agents' own time in those", (late / early).toFixed(2), `${seconds(late)} / ${seconds(early)}`);
  table.atMost('peak memory over 200 tasks, MB', peakMegabytes(output), 250);

  const node = (...args: string[]) =>
    median(() => execaSync(process.execPath, args, { cwd: shop.root, env: shop.env, extendEnv: false }), 21);
  const [bare, version, status] = [node('-e', ''), node(PILOT, '--version'), node(PILOT, 'status')];
  table.atMost('pilot --version, x a bare Node', version / bare, 2, `${version.toFixed(0)} / ${bare.toFixed(0)} ms`);
  table.atMost(
    'pilot status after 200 tasks, x a bare Node',
    status / bare,
    4,
    `${status.toFixed(0)} / ${bare.toFixed(0)} ms`,
  );

  const short = shopOf({ plan: tasks(20) }, 'true');
  await night(short);
  const [small, large] = [short, shop].map(
    ({ events }) => Date.parse(events('report_written')[0].at) - Date.parse(events('task_delivered').at(-1).at),
  );
  table.atMost('a report of 200 tasks, x one of 20', large / small, 10, `${seconds(large)} / ${seconds(small)}`);
  const journal = shop.read(RECORD);
  const before = await reportTime(shop, journal, join(await firstRelease(), 'dist/cli/main.js'));
  const now = await reportTime(shop, journal, PILOT);
  table.atLeast('that report, x as fast as in 0.1.0', before / now, 5, `${seconds(before)} / ${seconds(now)}`);
});

it('large: a repository of 50,000 files', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 50_000 }, (_, index) => [`src/${index % 250}/${index}.txt`, `File ${index}\n`]),
  );
  const shop = shopOf({ plan: tasks(4), files }, 'true');
  const log = join(shop.dir, 'bundles');
  // Every bundle lies in a scratch folder of the hub's before that is removed.
  writeFiles(shop.dir, {
    'weigh.mjs': `import fs from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      const { rm } = fs.promises;
      fs.promises.rm = (path, options) => {
        const bytes = String(path).includes('scratch-') && fs.existsSync(path + '/file') ? fs.readFileSync(path + '/file') : '';
        if (String(bytes.slice(0, 15)) === '# v2 git bundle') fs.appendFileSync(${JSON.stringify(log)}, Date.now() + ' ' + bytes.length + '\\n');
        return rm(path, options);
      };
      syncBuiltinESMExports();`,
  });
  await exits(
    0,
    shop.start(['run', 'plan.md', '--script', shop.script], shop.root, ['--import', join(shop.dir, 'weigh.mjs')]),
  );
  const second = Date.parse(shop.events('task_started')[1].at);
  const bundles = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  const total = (isLater: boolean) =>
    bundles.reduce((sum, [time, bytes]) => sum + (time >= second === isLater ? bytes : 0), 0);
  expect(total(true)).toBeGreaterThan(0);
  table.atMost(
    "50,000 files: a later task's bundles, % of the first's",
    (total(true) / 3 / total(false)) * 100,
    1,
    `${(total(true) / 3000).toFixed(1)} / ${(total(false) / 1000).toFixed(0)} kB`,
  );
});
