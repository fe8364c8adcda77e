import { expect, it } from 'vitest';
import { THREE } from '../cli/restacking.js';
import { exits } from '../support/project.js';
import { seededRandom } from '../support/random.js';
import { githubWorld } from './worlds/github.js';
import { describeWithForges, projectIn } from './worlds/world.js';

/** Pushes, merges, syncs, amendments and publishing in a seeded order. Each of pilot's commands is first killed. */
async function inAnyOrder(seed: number, moves: number) {
  const random = seededRandom(seed);
  const pick = <T>(list: readonly T[]) => list[Math.floor(random() * list.length)];
  const world = await githubWorld();
  const { shop, pushTo, textsOn } = projectIn(world, { plan: THREE });
  const expected: Record<string, string> = { '1-1.txt': 'note', '1-2.txt': 'note', '1-3.txt': 'note' };
  const done: string[] = [];
  const open = async () =>
    (await world.requests()).filter(({ state }) => state === 'open').sort((a, b) => a.branch.localeCompare(b.branch));
  const killedOnce = async (...args: string[]) => {
    const first = shop.pilot(...args);
    const timer = setTimeout(() => first.kill('SIGKILL'), 400 + random() * 4000);
    if ((await first).signal !== undefined) await exits(0, shop.pilot(...args));
    else await exits(0, first);
    clearTimeout(timer);
  };
  const newFile = (kind: string) => {
    const name = `${kind}-${done.length}.txt`;
    expected[name] = kind;
    return name;
  };
  let onMain = {};
  /** People merge only the bottom request, and only once it shows its own change alone. */
  let isCurrent = true;
  const actions = {
    moveMain: async () => pushTo('main', { [newFile('main')]: 'main\n' }),
    suggest: async () => pushTo(pick(await open()).branch, { [newFile('theirs')]: 'theirs\n' }),
    sync: () => killedOnce('sync'),
    async publish() {
      await killedOnce('publish');
      isCurrent = true;
    },
    async amend() {
      shop.setScript([{ step: 'amend', shell: `echo amended > ${newFile('amended')}` }]);
      await killedOnce('amend', pick(await open()).branch.replace('plan-', ''), `-note=Add a file, ${done.length}`);
      await killedOnce('run');
    },
    async merge() {
      if (!isCurrent) await actions.publish();
      await world.merge((await open())[0].number, pick(['merge', 'squash', 'rebase']));
      isCurrent = false;
    },
  };
  await exits(0, shop.run());
  await actions.publish();

  while (done.length < moves || (await open()).length > 0 || !isCurrent) {
    const isLeft = (await open()).length > 0;
    if (!isLeft && isCurrent) break;
    const name = !isLeft ? 'publish' : done.length < moves ? pick(Object.keys(actions)) : 'merge';
    done.push(name);
    await actions[name]().catch((error) =>
      Promise.reject(new Error(`After ${done.join(', ')}: ${error.message}`, { cause: error })),
    );
    const branches = (await open()).map(({ branch }) => branch);
    expect(branches, done.join(', ')).toEqual([...new Set(branches)]);
    expect(textsOn('main'), done.join(', ')).toMatchObject(onMain);
    onMain = textsOn('main');
  }

  expect(onMain, done.join(', ')).toEqual(expected);
  // A second request for a task is right only for an amendment that missed the first one's merge.
  const requests = await world.requests();
  expect(requests.length - 3, done.join(', ')).toBeLessThanOrEqual(done.filter((name) => name === 'amend').length);
  expect(requests.filter(({ state }) => state !== 'merged')).toEqual([]);
}

describeWithForges("loses nobody's change, and opens nothing twice", { timeout: 900_000 }, () => {
  it('with seed 1', () => inAnyOrder(1, 4));
  it.each([2, 3, 4, 5, 6])('with seed %i', (seed) => inAnyOrder(seed, 9));
});
