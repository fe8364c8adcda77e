import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { afterAll, expect, it } from 'vitest';
import { parsePlan } from '../src/plan/parse.js';
import { SAMPLES } from '../test/plan/samples.js';
import { exits, PILOT, type Project, planOf, project, type Scene, WRITE_NOTE } from '../test/support/project.js';
import { describeWithEngine } from '../test/support/sandboxes.js';
import { writeFiles } from '../test/support/scratch.js';
import { floor, GATE } from './floor.js';
import { peerPerTask } from './peer.js';

const PRINT_PEAK = `data:text/javascript,process.on('exit',()=>console.log('Peak kB:',process.resourceUsage().maxRSS))`;
const rows: object[] = [];

/** A miss is a row of the table. Only a run that breaks fails the benchmark. */
function note(measure: string, value: number, target: number, detail: string, isFloor = false) {
  const holds = isFloor ? value >= target : value <= target;
  rows.push({ measure, result: Number(value.toFixed(2)), target: `${isFloor ? '≥' : '≤'} ${target}`, holds, detail });
}

afterAll(() => console.table(rows));

const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(2)} s`;
const tasks = (count: number, field = '') =>
  planOf(...Array.from({ length: count }, (_, index) => `**1-${index + 1}**: Write a note${field}`));
const shopOf = (scene: Scene, gate = GATE) =>
  project({ config: { gate: { commands: [gate], test_evidence: false } }, ...scene });

async function timed(work: () => Promise<unknown>) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

function median(work: () => unknown, count: number) {
  const times = Array.from({ length: count }, () => {
    const startedAt = performance.now();
    work();
    return performance.now() - startedAt;
  });
  return times.sort((a, b) => a - b)[Math.floor(count / 2)];
}

const night = (shop: Project, ...flags: string[]) => timed(() => exits(0, shop.run(...flags)));

it('host: ten tasks against the floor and the peer', async () => {
  const [bare, own, peer] = [await floor(10), await night(shopOf({ plan: tasks(10) })), await peerPerTask(10)];
  note('10 tasks on host, x the floor', own / bare, 1.1, `${seconds(own)} / ${seconds(bare)}`);
  note(
    "pilot's own time per task, x the peer's",
    (own - bare) / 10 / peer,
    1,
    `${seconds((own - bare) / 10)} / ${seconds(peer)}`,
  );
});

describeWithEngine('docker', () => {
  it('ten tasks against the floor', async () => {
    // The first run after a build makes the image.
    await night(shopOf({ runtime: 'docker', plan: tasks(1) }, 'true'));
    const [bare, own] = [await floor(10), await night(shopOf({ runtime: 'docker', plan: tasks(10) }))];
    note('10 tasks in Docker, x the floor', own / bare, 1.35, `${seconds(own)} / ${seconds(bare)}`);
  });
});

it('exam: what judging by running adds to a gate', async () => {
  const test = (name: string) =>
    `require('node:test')('${name}', () => require('assert').ok(require('./shop').${name}));`;
  const files = { 'shop.js': 'exports.open = true;\n', 'shop.test.js': `${test('open')}\n` };
  const command = 'sleep 2; node --test';
  const perTask = async (shell: string) => {
    const turns = [
      {
        step: 'implement',
        shell: `name=t$(echo $PILOT_TASK | tr -d -); echo "exports.$name = true;" >> shop.js; ${shell}`,
      },
    ];
    const shop = project({ plan: tasks(5), files, turns, config: { gate: { commands: [command] } } });
    await night(shop);
    const mean = (times: number[]) => times.reduce((sum, time) => sum + time, 0) / 5;
    const span = (from: string, to: string) =>
      mean(shop.events(to).map(({ at }, index) => Date.parse(at) - Date.parse(shop.events(from)[index].at)));
    return { gate: span('gate_started', 'gate_finished'), exam: span('gate_finished', 'examined') };
  };
  const bare = project({ files });
  const alone = median(() => execaSync('sh', ['-c', command], { cwd: bare.root, env: bare.env, extendEnv: false }), 5);
  for (const [kind, shell] of [
    ['no test', ''],
    ['a test', `echo "${test('$name')}" >> shop.test.js`],
  ]) {
    const { gate, exam } = await perTask(shell);
    const measure = `a task that touches ${kind}: seconds that the gate adds to its command`;
    rows.push({
      measure,
      result: seconds(gate - alone),
      detail: `and ${seconds(exam)} beside the review; the command takes ${seconds(alone)}`,
    });
  }
});

it('lanes: four against one', async () => {
  const scene = { plan: tasks(12, '\n  - **Depends on**: none'), turns: [{ ...WRITE_NOTE, delay: '20s' }] };
  const [one, four] = [await night(shopOf(scene)), await night(shopOf(scene), '--jobs', '4')];
  note('--jobs 4, x as fast', one / four, 3, `${seconds(one)} / ${seconds(four)}`, true);
});

it('long: a plan of 200 tasks', async () => {
  const shop = shopOf({ plan: tasks(200) }, 'true');
  const output = await exits(
    0,
    shop.start(['run', 'plan.md', '--script', shop.script], shop.root, ['--import', PRINT_PEAK]),
  );
  const at = (type: string, index: number) => Date.parse(shop.events(type).at(index).at);
  const [first, last] = [0, 190].map((index) => at('task_delivered', index + 9) - at('task_started', index));
  note('tasks 191-200, x tasks 1-10', last / first, 1.2, `${seconds(last)} / ${seconds(first)}`);
  note('peak memory over 200 tasks, MB', Number(/Peak kB: (\d+)/.exec(output)?.[1]) / 1024, 250, '');

  const node = (...args: string[]) =>
    median(() => execaSync(process.execPath, args, { cwd: shop.root, env: shop.env, extendEnv: false }), 21);
  const [bare, version, status] = [node('-e', ''), node(PILOT, '--version'), node(PILOT, 'status')];
  note('pilot --version, x a bare Node', version / bare, 2, `${version.toFixed(0)} / ${bare.toFixed(0)} ms`);
  note('pilot status after 200 tasks, x a bare Node', status / bare, 4, `${status.toFixed(0)} / ${bare.toFixed(0)} ms`);

  const short = shopOf({ plan: tasks(20) }, 'true');
  await night(short);
  const [small, large] = [short, shop].map(
    ({ events }) => Date.parse(events('report_written')[0].at) - Date.parse(events('task_delivered').at(-1).at),
  );
  const size = shop.read('docs/private/plans/files/plan/report-1.html').length;
  note(
    'a report of 200 tasks, x one of 20',
    large / small,
    10,
    `${seconds(large)} / ${seconds(small)}, ${(size / 1000).toFixed(0)} kB`,
  );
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
  note(
    "50,000 files: a later task's bundles, % of the first's",
    (total(true) / 3 / total(false)) * 100,
    1,
    `${(total(true) / 3000).toFixed(1)} / ${(total(false) / 1000).toFixed(0)} kB`,
  );
});

it('plans: one of ten times the size', () => {
  const section = SAMPLES.superpowers.text.slice(SAMPLES.superpowers.text.indexOf('### Task 1'));
  const planOfSize = (bytes: number) =>
    Array.from({ length: Math.ceil(bytes / section.length) }, (_, index) =>
      section.replace(/### Task (\d)/g, `### Task ${index + 1}$1`),
    ).join('\n');
  const [small, large] = [300_000, 3_000_000]
    .map(planOfSize)
    .map((text) => median(() => parsePlan(text, 'plan.md'), 3));
  note('reading a plan of 3 MB, x one of 300 kB', large / small, 12, `${seconds(large)} / ${seconds(small)}`);
});
