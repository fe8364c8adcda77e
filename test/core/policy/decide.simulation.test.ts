import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isFinished, isOffTheStack, isOpen, openStops, stackOf, tipOf } from '../../../src/core/state/queries.js';
import { World } from './world.js';

const MAX_EVENTS = 5000;
const WORLDS = process.env.PILOT_TEST_SOAK ? 250 : 100;

function expectSound({ state, treeOf }: World) {
  let below = state.base.commit;
  for (const { work } of stackOf(state)) {
    const passed = work.gates.flatMap(({ result }) => (result?.passed && !result.isFinal ? result.tree : []));
    expect(work.commits.map((commit) => treeOf.get(commit))).toEqual([...new Set(passed)].slice(-work.commits.length));
    expect(treeOf.get(tipOf(work))).toBe(work.pin.tree);
    expect([work.reviews.length > 0, work.needsReview, work.start.commit]).toEqual([true, false, below]);
    below = tipOf(work);
  }
  expect(
    state.tasks
      .filter(isFinished)
      .map(({ plan }) => plan.id)
      .sort(),
  ).toEqual([...state.merged, ...state.stack].sort());
  // A run that ends with work left has said why.
  if (state.tasks.some(isOpen)) expect(openStops(state).length > 0 || state.pause !== null).toBe(true);
}

it('ends every run with a linear stack, in which each task has a passed gate on its last tree and a review', () => {
  const seen = { finished: 0, inFlight: 0, reasons: new Set() };
  const property = fc.property(fc.integer(), (seed) => {
    const world = new World(seed);
    for (let runs = 0; runs < 10; runs++) {
      for (let count = 0; world.step(); count++) if (count > MAX_EVENTS) throw new Error('The run does not end.');
      expectSound(world);
      if (runs % 3 === 2) world.restack();
      world.resume();
    }
    seen.finished += world.state.stack.length;
    seen.inFlight = Math.max(seen.inFlight, world.mostInFlight);
    for (const { reason } of world.state.stops) seen.reasons.add(reason);
  });
  fc.assert(property, { seed: 20_300_107, numRuns: WORLDS });

  // The world must be rough enough, and kind enough, for the property to mean something.
  expect([seen.finished > 0.6 * WORLDS, seen.inFlight]).toEqual([true, 4]);
  expect([...seen.reasons].sort().join(' ')).toBe(
    'agent_failed auth base_broken budget conflict escalated gate_failed gate_finding review_limit review_question timeout',
  );
});

it('does so with --ahead too, and reviews no task on a commit that is not on the stack', () => {
  const statuses = new Set();
  const property = fc.property(fc.integer(), (seed) => {
    const world = new World(seed, true);
    for (let runs = 0; runs < 10; runs++) {
      for (let count = 0; world.step(); count++) {
        if (count > MAX_EVENTS) throw new Error('The run does not end.');
        for (const { work } of world.state.tasks.filter(({ work }) => work?.headStart)) {
          statuses.add(work.headStart.status);
          if (isOffTheStack(work) && work.attempts.some(({ step }) => step === 'review'))
            throw new Error('It was reviewed ahead.');
        }
      }
      expectSound(world);
      if (runs % 3 === 2) world.restack();
      world.resume();
    }
  });
  fc.assert(property, { seed: 20_300_109, numRuns: WORLDS });
  expect([...statuses].sort().join(' ')).toBe('behind kept lost open replayed');
});
