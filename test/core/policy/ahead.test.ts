import { expect, it } from 'vitest';
import { headStartsOf } from '../../../src/core/state/head-starts.js';
import { Night, type Scene } from '../night.js';
import { ASKS, objects, RED } from '../values.js';

const ahead = (scene: Scene = {}) =>
  new Night({ tasks: ['One', '+Two'], ...scene, mode: { ahead: true, ...scene.mode } });

/** Takes the steps of one task alone, for as long as it has any. */
function only(night: Night, task: string) {
  while (night.next.some((each) => each.startsWith(`${task} `))) night.step(task);
  return night;
}

/** The second task has passed its gate, and the first is yet to be reviewed. */
const gatedAhead = (scene?: Scene) => only(ahead(scene).run('1-1 review'), '1-2');

it('starts the next task on a commit under review, and no more than that one', () => {
  const night = ahead({ tasks: ['One', '+Two', '+Three'] }).run('1-1 review');
  expect(night.next).toEqual(['1-1 review', '1-2 start']);
  expect(only(night, '1-2').next).toEqual(['1-1 review']);
  expect(night.work('1-2')).toMatchObject({
    milestone: 'committed',
    lane: 1,
    start: { commit: night.work().commits[0] },
  });
  expect(only(night, '1-1').next).toEqual(['1-2 review', '1-3 start']);
  expect([night.run().isSound, night.work('1-2').gates.length]).toEqual([true, 1]);
});

it('replays and gates it again before its review, when the review below changes the tree', () => {
  const night = gatedAhead({ turns: { '1-1 review': [objects()] } }).run();
  expect([night.didFor('1-2'), night.isSound]).toEqual(['replay gate commit review finish deliver', true]);
  expect(headStartsOf(night.state)).toMatchObject({ started: 1, replayed: 1, thrown_away: { attempts: 0, gates: 1 } });
});

it('begins again in a new conversation where a conflict would otherwise stop it, and counts the waste', () => {
  const turns = { '1-1 review': [objects()], '1-2 implement': [{ costUsd: 2 }], replay: [{ conflicts: ['a'] }] };
  const night = gatedAhead({ turns })
    .script({ '1-2 gate': [{ unresolved: ['a'] }] })
    .run();
  expect([night.stops, night.isSound, night.state.stack]).toEqual([[], true, ['1-1', '1-2']]);
  expect(night.attempts.findLast(({ step }) => step === 'implement')).toMatchObject({
    conversation: null,
    commit: night.work().commits[1],
  });
  expect(headStartsOf(night.state)).toMatchObject({ discarded: 1, thrown_away: { attempts: 2, gates: 2 } });
});

it.each([{ dropped: ['1-1'] }, { redone: ['1-1'] }])('throws its work away after %j', (change) => {
  const night = gatedAhead().restack(change).run();
  expect([night.work('1-2').headStart.status, night.isSound, night.state.stack.at(-1)]).toEqual(['lost', true, '1-2']);
});

it('waits with a task that has stopped only if it depends on that', () => {
  const turns = { '1-1 review': [objects({ needs_human: true })] };
  expect(gatedAhead({ turns }).run().statuses).toEqual(['stopped', 'running']);
  const night = gatedAhead({ turns, tasks: ['One', 'Two'] }).run();
  expect([night.state.stack, night.work('1-2').start.commit]).toEqual([['1-2'], 'base']);
});

it.each([
  ['a failed gate', { '1-2 gate': [RED, RED] }, 'gate_failed'],
  ['a question', { '1-2 implement': [ASKS] }, 'escalated'],
])('keeps %s from the person until it is clear that no fix below is the cure', (_, turns, reason) => {
  expect(gatedAhead({ turns }).stops).toEqual([]);
  expect(gatedAhead({ turns }).run().stops).toEqual([`1-2 ${reason}`]);
  expect(gatedAhead({ turns: { ...turns, '1-1 review': [objects()] } }).run().stops).toEqual([]);
});

it('leaves the last of the budget to the task under review', () => {
  const night = ahead({ rules: { budgetUsd: 5 }, turns: { implement: [{ costUsd: 2 }] } });
  expect(night.run('1-1 review').next).toEqual(['1-1 review']);
});

it('gives each lane its own task ahead', () => {
  const night = ahead({ tasks: ['A', '+A2', 'B', '+B2'], mode: { jobs: 2 } }).run();
  expect([
    night.isSound,
    night.state.stack.length,
    night.work('1-2').headStart.on,
    night.work('1-4').headStart.on,
  ]).toEqual([true, 4, '1-1', '1-3']);
});

it('is finished by a run without the flag', () => {
  const night = ahead().run('1-2 implement').restart();
  expect([night.next, night.run().isSound, night.state.stack.length]).toEqual([['1-1 review'], true, 2]);
});
