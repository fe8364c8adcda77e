import { describe, expect, it } from 'vitest';
import { phaseOf } from '../../../src/core/policy/phase.js';
import { eventsForReply } from '../../../src/core/policy/replies/effects.js';
import { fold, initialState } from '../../../src/core/state/fold.js';
import { allAttempts, currentWait, labelsOf, needsPerson, taskStatus } from '../../../src/core/state/queries.js';
import { spendByTool } from '../../../src/core/state/spend.js';
import { Night, played } from '../night.js';
import { STORED_RUNS, storedRun } from '../stored-runs.js';
import { ASKS, CRASH, commandRun, HOUR, MINUTE, RED, workResult } from '../values.js';

const iso = (time: number) => new Date(time).toISOString();

it.each(STORED_RUNS)('a journal means what it meant to the release that stored it: %s', (name) => {
  const { entries, status } = storedRun(name);
  const state = entries.reduce(fold, initialState(entries[0]));
  const stops = (list) => list.map(({ task, step, reason, summary }) => ({ task, step, reason, summary }));
  expect([phaseOf(state, false, Date.parse(state.updatedAt)), state.updatedAt]).toEqual([
    status.state,
    status.updated_at,
  ]);
  expect(stops(needsPerson(state))).toEqual(stops(status.stops));
  expect(status).toMatchObject({
    base: { branch: state.base.branch, commit: state.base.commit },
    refused_hosts: state.refusedHosts,
    costs: spendByTool(state).map(({ costUsd, ...rest }) => ({ ...rest, cost_usd: costUsd })),
    tasks: state.tasks.map((task) => ({
      id: task.plan.id,
      state: taskStatus(state, task),
      branch: task.work?.branch ?? null,
      lane: task.work?.lane ?? null,
      reviews: task.work?.reviews.length ?? 0,
      labels: task.work ? labelsOf(task.work) : [],
    })),
  });
  expect(allAttempts(state).filter(({ outcome, conversation }) => !outcome || !conversation)).toEqual([]);
});

it('an event changes no earlier state, which a reader may still hold', () => {
  const { entries } = played({ implement: [ASKS] }).resume();
  entries.reduce((state, entry) => {
    const before = JSON.stringify(state);
    const after = fold(state, entry);
    expect(JSON.stringify(state)).toBe(before);
    return after;
  }, initialState(entries[0]));
});

it('a later run has its own mode and script, and finds the plan in the base where it first was', () => {
  const night = played({ implement: [ASKS] });
  const resumed = { planPath: 'docs/plan.md', script: 'script.toml', mode: { jobs: 2, keepGoing: true } };
  night.record([{ type: 'run_resumed', ...resumed }]);
  expect(night.state).toMatchObject({
    ...resumed,
    base: { planPath: 'plan.md' },
    startedAt: iso(0),
    resumedAt: iso(night.now),
  });
});

describe('a wait', () => {
  const wait = (until: number) => ({ type: 'wait_started', wait: { task: '1-1', until: iso(until) } });

  it('is current until its time', () => {
    const { state } = new Night().record([wait(HOUR)]);
    expect([HOUR - 1, HOUR].map((now) => currentWait(state, now)?.until)).toEqual([iso(HOUR), undefined]);
  });

  it.each([
    ['a pause', (night: Night) => night.record([{ type: 'paused', reason: 'Asked.' }])],
    ['the run after a kill', (night: Night) => night.restart()],
  ])('is cut short by %s, unless it was over', (_, end) => {
    const night = new Night().record([wait(MINUTE), wait(2 * HOUR)]);
    night.now = HOUR;
    expect(end(night).state.waits).toMatchObject([{ until: iso(MINUTE) }, { at: iso(0), until: iso(HOUR) }]);
  });
});

it('the quota readings and the refused hosts of a run are all kept for the report', () => {
  const read = (account: string) => ({ type: 'quota_read', account, readings: [{ window: 'weekly', percent: 5 }] });
  const refusal = { role: 'implementer', host: 'shop.test:443', reason: 'Not allowed.' };
  const { state } = new Night().record([read('claude'), { type: 'host_refused', ...refusal }, read('codex')]);
  expect(state.quota).toEqual(
    ['claude', 'codex'].map((account) => ({ account, window: 'weekly', percent: 5, at: iso(0) })),
  );
  expect(state.refusedHosts).toEqual([refusal]);
});

describe('a note', () => {
  const notes = ({ attempts }: Night) => attempts.map((attempt) => attempt.notes.map(({ task }) => task));

  it('with no stop goes to the next agent alone', () => {
    expect(notes(new Night().reply('-note=Gently').run())).toEqual([[null], []]);
  });

  it("for one task is not used up by another's agent", () => {
    const night = new Night({ tasks: ['One', 'Two'] }).record([{ type: 'note_left', task: '1-2', note: 'Gently' }]);
    expect(notes(night.run())).toEqual([['1-2'], ['1-2'], ['1-2'], []]);
  });

  it('passes to the next agent when its task finishes without one', () => {
    const night = new Night({ tasks: ['One', 'Two'] }).run('1-1 finish');
    expect(notes(night.record([{ type: 'note_left', task: '1-1', note: 'Gently' }]).run()).slice(2)).toEqual([
      [null],
      [],
    ]);
  });
});

it('an attempt or a gate that a kill cut off stays without an end', () => {
  const { attempts, gates } = played({ implement: [CRASH], gate: [CRASH] }).work();
  expect(attempts.slice(0, 2)).toMatchObject([{ outcome: null, endedAt: null }, { endedAt: expect.any(String) }]);
  expect(gates).toMatchObject([
    { result: null, endedAt: null },
    { result: { passed: true }, endedAt: expect.any(String) },
  ]);
});

it('an ending goes to the attempt that it names, though a later one has begun', () => {
  const night = new Night()
    .run('1-1 implement')
    .record([
      ...['a', 'b'].map((id) => ({ type: 'attempt_started', task: '1-1', id })),
      { type: 'attempt_finished', task: '1-1', id: 'a', outcome: { kind: 'worked', result: workResult() }, pin: null },
    ]);
  expect(night.work().attempts.map(({ outcome }) => outcome?.kind)).toEqual(['worked', undefined]);
});

it('each command that was red on the base is excused until it has passed itself', () => {
  const red = (command: string) => commandRun({ command, exitCode: 1 });
  const turns = {
    gate_base: [{ commands: [red('lint'), red('test')] }],
    gate: [{ commands: [commandRun(), { ...red('lint'), excused: true }] }],
  };
  expect(played(turns).resume().state.baseGate.red).toEqual(['lint']);
});

it('a moved base is gated again, and its approval does not carry over', () => {
  const night = played({ gate_base: [RED, RED] }).reply('-approve');
  expect(night.record([{ type: 'base_moved', commit: 'newer' }]).run().stops).toEqual(['run base_broken']);
});

it('each cleared stop keeps the time for which it waited', () => {
  const night = played({ implement: [ASKS, ASKS] });
  const { at } = night.stop;
  night.now = HOUR;
  night.resume().restack({ dropped: ['1-1'] });
  expect(night.state.stops).toMatchObject([{ at, clearedAt: iso(HOUR) }, { clearedAt: iso(night.now) }]);
});

it('clearing a stop that is not open, or an event of a task that has no work, changes nothing', () => {
  const night = new Night();
  const before = night.state;
  expect(
    night.record([
      { type: 'stop_cleared', task: null, approved: true },
      { type: 'gate_started', task: '1-1' },
    ]).state,
  ).toEqual(before);
});

it('a task is known to be ticked in place only once it is delivered', () => {
  const night = new Night().run('1-1 deliver');
  expect([night.work().isTickedInPlace, night.run().work().isTickedInPlace]).toEqual([false, true]);
});

it('a reply is known once it is taken or refused, so that a kill cannot have it applied again', () => {
  const night = new Night();
  const replies = [
    { id: 'taken', message: { kind: 'note', stop: null, text: 'Gently' } },
    { id: 'refused', message: { kind: 'resume', stop: 0, approve: false } },
  ];
  for (const reply of [...replies, ...replies]) night.record(eventsForReply(reply, night.state));
  expect(night.entries.slice(1)).toMatchObject([
    { type: 'reply_taken', count: 1 },
    { type: 'note_left' },
    { type: 'reply_refused', reason: 'Stop 1 no longer waits for you.' },
  ]);
});

it("clearing a task's stop does not have the base gated again", () => {
  expect(
    played({ implement: [ASKS] })
      .resume()
      .didFor('run'),
  ).toBe('report');
});

it('a wip branch that pilot had to give another name stays known, to be removed at the end', () => {
  const wip = { branch: 'plan-1-1-wip-2', commit: 'later' };
  const night = played({ implement: [ASKS] }).record([{ type: 'work_offered', task: '1-1', wip }]);
  expect(night.work().wips).toMatchObject([{ branch: 'plan-1-1-wip' }, wip]);
});
