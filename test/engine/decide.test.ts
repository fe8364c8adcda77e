import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decide } from '../../src/engine/decide.js';
import { isFinished, openStops, tipOf } from '../../src/state/queries.js';
import { World } from './world.js';

const MAX_ACTIONS = 2000;

function play(seed: number) {
  const world = new World(seed);
  for (let runs = 0; runs < 12; runs++) {
    for (let count = 0, actions = decide(world.state); actions.length > 0; actions = decide(world.state)) {
      if (++count > MAX_ACTIONS) throw new Error(`The run does not end: ${JSON.stringify(actions)}`);
      for (const action of actions) world.perform(action);
    }
    if (openStops(world.state).length === 0 && world.state.pause === null) break;
    world.resume();
  }
  return world;
}

it('ends every run, and finishes no task without a passed gate on its last tree and a review', () => {
  const seen = { finished: 0, reasons: new Set() };
  const property = fc.property(fc.integer(), (seed) => {
    const { state, treeOf } = play(seed);
    let below = state.base.commit;
    for (const id of state.stack) {
      const { work } = state.tasks.find(({ plan }) => plan.id === id);
      const passed = work.gates.flatMap(({ result }) => (result?.passed && !result.isFinal ? result.tree : []));
      expect(work.commits.map((commit) => treeOf.get(commit))).toEqual(passed);
      expect(treeOf.get(tipOf(work))).toBe(work.pin.tree);
      expect(work.reviews.length).toBeGreaterThan(0);
      expect(work.start.commit).toBe(below);
      below = tipOf(work);
    }
    expect(state.tasks.filter(isFinished)).toHaveLength(state.stack.length);
    seen.finished += state.stack.length;
    for (const { reason } of state.stops) seen.reasons.add(reason);
  });
  fc.assert(property, { seed: 20_300_107, numRuns: 400 });

  // The world must be rough enough, and kind enough, for the property to mean something.
  expect(seen.finished).toBeGreaterThan(400);
  expect([...seen.reasons].sort().join(' ')).toBe(
    'agent_failed auth base_broken budget conflict escalated gate_failed gate_finding review_limit review_question timeout',
  );
});
