import { execaSync } from 'execa';
import { it } from 'vitest';
import { project } from '../test/support/project.js';
import { describeWithEngine } from '../test/support/sandboxes.js';
import { floor } from './floor.js';
import { night, shopOf, tasks } from './nights.js';
import { installPeer } from './peer.js';
import { median, resultTable, seconds } from './table.js';

const table = resultTable();
const ROUNDS = 5;

/** The sides take turns, so that a busy minute hits them all. Gives the median of each. */
async function inTurns(...sides: (() => Promise<number>)[]) {
  const times = sides.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, side] of sides.entries()) times[index].push(await side());
  return times.map((each) => each.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);
}

const besideFloor = (runtime: 'host' | 'docker', ...others: (() => Promise<number>)[]) =>
  inTurns(
    () => floor(10),
    () => night(shopOf({ runtime, plan: tasks(10) })),
    ...others,
  );

it('host: ten tasks against the floor and the peer', async () => {
  const peerPerTask = await installPeer();
  const [bare, own, peer] = await besideFloor('host', () => peerPerTask(10));
  table.atMost('10 tasks on host, x the floor', own / bare, 1.1, `${seconds(own)} / ${seconds(bare)}`);
  const perTask = (own - bare) / 10;
  table.atMost("pilot's own time per task, x the peer's", perTask / peer, 1, `${seconds(perTask)} / ${seconds(peer)}`);
});

describeWithEngine('docker', () => {
  it('ten tasks against the floor', async () => {
    // The first run after a build makes the image.
    await night(shopOf({ runtime: 'docker', plan: tasks(1) }, 'true'));
    const [bare, own] = await besideFloor('docker');
    table.atMost('10 tasks in Docker, x the floor', own / bare, 1.25, `${seconds(own)} / ${seconds(bare)}`);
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
    table.figure(
      measure,
      seconds(gate - alone),
      `and ${seconds(exam)} beside the review; the command takes ${seconds(alone)}`,
    );
  }
});
