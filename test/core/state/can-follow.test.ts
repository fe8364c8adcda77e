import { expect, it } from 'vitest';
import { canFollow } from '../../../src/core/state/can-follow.js';
import { fold, initialState } from '../../../src/core/state/fold.js';
import { played } from '../night.js';
import { RED } from '../values.js';

const night = () => played({ gate: [RED] }, { tasks: ['One', '+Two'], rules: { finalReview: true } });

/** The type of the first event that cannot follow those before it. */
function firstMisfit(entries) {
  let state = null;
  for (const entry of entries) {
    if (!canFollow(state, entry)) return entry.type;
    state = state === null ? initialState(entry) : fold(state, entry);
  }
  return null;
}

it('every event of a night follows those before it, and a second start does not', () => {
  const { entries } = night();
  expect([firstMisfit(entries), firstMisfit([...entries, entries[0]])]).toEqual([null, 'run_started']);
});

it.each([
  ['run_started', () => true, 'base_gated'],
  ['task_started', () => true, 'attempt_started'],
  ['attempt_started', ({ step }) => step === 'implement', 'conversation_known'],
  ['attempt_started', ({ step }) => step === 'rework', 'conversation_known'],
  ['attempt_started', ({ task }) => task === null, 'conversation_known'],
  ['attempt_finished', () => true, 'gate_started'],
  ['attempt_finished', ({ outcome }) => outcome.kind === 'reviewed', 'task_finished'],
  ['gate_started', () => true, 'gate_finished'],
  ['gate_finished', ({ result }) => result.passed, 'committed'],
  ['committed', () => true, 'task_finished'],
  ['task_finished', () => true, 'task_delivered'],
])('a missing %s shows (case %#)', (type, isIt, misfit) => {
  const { entries } = night();
  expect(
    firstMisfit(
      entries.toSpliced(
        entries.findIndex((entry) => entry.type === type && isIt(entry)),
        1,
      ),
    ),
  ).toBe(misfit);
});
