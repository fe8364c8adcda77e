import { describe, expect, it } from 'vitest';
import { seededRandom } from '../support/random.js';
import { describeWithEngine } from '../support/sandboxes.js';
import { calmNight, crashAtBoundaries, killAhead, killAtRandom, killLanesAtRandom } from './night.js';

const KILLS_PER_RUNTIME = 100;

function survivesKills(runtime: 'host' | 'docker', seed: number) {
  it('survives a crash before and after every line of the journal', async () => {
    const calm = await calmNight(runtime);
    const { kills, trees } = await crashAtBoundaries(runtime, 1);
    console.log(`${runtime}: ${kills} crashes at the journal's boundaries`);
    expect(kills).toBeGreaterThan(100);
    expect(trees).toEqual(calm);
  });

  it(`survives ${KILLS_PER_RUNTIME} kills at random moments`, async () => {
    const calm = await calmNight(runtime);
    const random = seededRandom(seed);
    for (let left = KILLS_PER_RUNTIME; left > 0; ) {
      const { kills, trees } = await killAtRandom(runtime, random, left);
      expect(trees).toEqual(calm);
      left -= kills;
    }
  });

  it('survives 50 kills at random moments with --ahead', async () => {
    const random = seededRandom(seed);
    for (let left = 50; left > 0; ) left -= await killAhead(runtime, random, left);
  });
}

it('gives one linear stack of gated branches after kills with four lanes', async () => {
  const random = seededRandom(3);
  for (let left = 50; left > 0; ) left -= await killLanesAtRandom(random, left);
});

it('survives a crash before and after every line of the journal with --ahead', async () => {
  const kills = await killAhead('host');
  console.log(`--ahead: ${kills} crashes at the journal's boundaries`);
  expect(kills).toBeGreaterThan(100);
});

describe('on the host', () => survivesKills('host', 1));
describeWithEngine('in containers', () => survivesKills('docker', 2));
