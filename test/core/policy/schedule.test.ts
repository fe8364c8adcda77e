import { describe, expect, it } from 'vitest';
import { phaseOf } from '../../../src/core/policy/phase.js';
import { schedule } from '../../../src/core/policy/schedule.js';
import { localTime } from '../../../src/support/text.js';
import { Night, played } from '../night.js';
import { ASKS, HOUR, MINUTE } from '../values.js';

const [ONE, TWO, THREE] = ['1-1', '1-2', '1-3'].map((task) => ({ kind: 'attempt', task }));
const REPORT = { kind: 'report' };
const begins = (action: object) => ({ kind: 'begin', action });
const sleeps = (until: number | null) => ({ kind: 'sleep', until });

/** The loop's move with two lanes, one minute into the night. */
function move(actions: object[], { busy = [], waits = {}, ...facts } = {}) {
  const known = { busy: new Set(busy), waits: new Map(Object.entries(waits)) };
  return schedule(
    actions,
    { mode: { jobs: 2 } },
    { now: MINUTE, deadline: null, isPauseAsked: false, ...known, ...facts },
  );
}

it.each([
  ['ends when nothing is left', [], {}, { kind: 'end' }],
  ['waits for the last step under way', [], { busy: ['1-1'] }, sleeps(null)],
  ['begins one step of a task at a time', [ONE, TWO], { busy: ['1-1'] }, begins(TWO)],
  ['begins no more than it has lanes', [THREE], { busy: ['1-1', '1-2'] }, sleeps(null)],
  ['begins a step about the whole plan', [REPORT], {}, begins(REPORT)],
  ["begins no such step beside a task's", [REPORT], { busy: ['1-1'] }, sleeps(null)],
  ['begins nothing beside such a step', [ONE], { busy: [null] }, sleeps(null)],
  ['passes over a task that waits', [ONE, TWO], { waits: { '1-1': HOUR } }, begins(TWO)],
  ['takes up a task whose wait is over', [ONE], { waits: { '1-1': 0 } }, begins(ONE)],
  ['sleeps until the first wait ends', [ONE, TWO], { waits: { '1-1': 2 * HOUR, '1-2': HOUR } }, sleeps(HOUR)],
  ['sleeps through a wait that ends in time', [ONE], { waits: { '1-1': HOUR }, deadline: 2 * HOUR }, sleeps(HOUR)],
  [
    'sleeps until the deadline while another lane works',
    [ONE],
    { waits: { '1-1': 2 * HOUR }, deadline: HOUR, busy: ['1-2'] },
    sleeps(HOUR),
  ],
])('the loop %s', (_, actions, facts, expected) => {
  expect(move(actions, facts)).toEqual(expected);
});

describe('a pause', () => {
  it.each(['start', 'attempt', 'gate', 'gate_base', 'gate_final', 'replay'])('comes before a new %s', (kind) => {
    expect(move([{ kind, task: '1-1' }], { isPauseAsked: true })).toEqual({
      kind: 'pause',
      reason: 'You asked for it.',
    });
  });

  it.each(['commit', 'finish', 'deliver', 'report'])(
    'lets a %s go first, so that finished work is not left behind',
    (kind) => {
      expect(move([{ kind }], { isPauseAsked: true, deadline: 0 }).kind).toBe('begin');
    },
  );

  it('comes at the deadline, and before it when no step could start in time', () => {
    expect(move([ONE], { deadline: MINUTE })).toEqual({
      kind: 'pause',
      reason: `The run was to end at ${localTime(MINUTE)}.`,
    });
    expect(move([ONE], { deadline: HOUR, waits: { '1-1': 2 * HOUR } }).reason).toBe(
      `The run was to end at ${localTime(HOUR)}, and the next step could not start before ${localTime(2 * HOUR)}.`,
    );
  });

  it('holds every step until the next run', () => {
    const night = new Night().run('1-1 gate').record([{ type: 'paused', reason: 'Asked.' }]);
    expect([night.phase, night.next, night.restart().next]).toEqual(['paused', [], ['1-1 gate']]);
  });
});

describe('status says that a run', () => {
  const live = ({ state }: Night, now = 0) => phaseOf(state, true, now);
  const waits = (task: string) => [{ type: 'wait_started', wait: { task, until: new Date(HOUR).toISOString() } }];

  it('with work left is running, or interrupted when pilot is gone', () => {
    const night = new Night().run('1-1 gate');
    expect([live(night), night.phase]).toEqual(['running', 'interrupted']);
  });

  it('is waiting only while every lane waits', () => {
    const night = new Night({ tasks: ['One', 'Two'], mode: { jobs: 2 } }).run('1-2 implement');
    expect(live(night.record(waits('1-1')))).toBe('running');
    expect([live(night.record(waits('1-2'))), live(night, HOUR)]).toEqual(['waiting', 'running']);
  });

  it('with a stopped task is running while others go on', () => {
    const night = new Night({ tasks: ['One', 'Two'], turns: { implement: [ASKS] } }).run('1-2 gate');
    expect([live(night), night.phase, live(night.run())]).toEqual(['running', 'interrupted', 'stopped']);
  });

  it('that went past a question is stopped only at its end', () => {
    const night = new Night({ turns: { implement: [ASKS] }, mode: { keepGoing: true } }).run('1-1 gate');
    expect([live(night), night.run().phase, played().phase]).toEqual(['running', 'stopped', 'awaiting_check']);
  });
});
