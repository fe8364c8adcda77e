import { describe, expect, it } from 'vitest';
import { describeEnding, verdictOf } from '../../../src/core/state/command-results.js';
import { blocking, placeOf, trackedFindings } from '../../../src/core/state/finding-status.js';
import {
  allAttempts,
  lastGate,
  leftForPerson,
  pinOf,
  startedTask,
  summaryOf,
} from '../../../src/core/state/queries.js';
import { Night, played } from '../night.js';
import { ASKS, CRASH, commandRun, failing, finding, finds, objects, planTask, RED } from '../values.js';

const says = (result: object) => ({ result });

it("a task's summary covers the task and its last rework, and not a fix", () => {
  const turns = {
    implement: [says({ summary: 'Wrote it.' })],
    gate: [RED, RED],
    rework: [says({ summary: 'Tried.' }), says({ summary: 'Mended it.' })],
    review: [objects()],
    fix: [says({ summary: 'Fixed a typo.' })],
  };
  const night = new Night({ turns, rules: { maxReworks: 2 } });
  const summaries = ['1-1 implement', '1-1 gate', undefined].map((step) => summaryOf(night.run(step).work()));
  expect(summaries).toEqual(['', 'Wrote it.', 'Wrote it. In a rework: Mended it.']);
});

it('what is left for the person is gathered from every completed step', () => {
  const implement = [CRASH, failing('transient'), says({ left_for_person: ['Sign'] })];
  const night = played({ implement, review: [objects()], fix: [says({ left_for_person: ['Post'] })] });
  expect(leftForPerson(night.work())).toEqual(['Sign', 'Post']);
});

it('attempts are listed as they began, across lanes and with those about the whole plan', () => {
  const night = played({}, { tasks: ['One', 'Two'], mode: { jobs: 2 }, rules: { finalReview: true } });
  expect(allAttempts(night.state).map(({ task, step }) => `${task} ${step}`)).toEqual([
    '1-1 implement',
    '1-2 implement',
    '1-1 review',
    '1-2 review',
    'null final_review',
  ]);
});

it('a task that has left the plan stays known only if pilot worked on it', () => {
  const night = played({ implement: [ASKS] }, { tasks: ['One', '+Two', '+Three'] }).edit({ tasks: [planTask('1-3')] });
  expect(night.state.tasks.map(({ plan }) => plan.id)).toEqual(['1-1', '1-3']);
});

it('a gate that was cut off does not hide the one before it', () => {
  const night = new Night({ turns: { gate: [RED] } }).run('1-1 rework');
  night.record([{ type: 'gate_started', task: '1-1' }]);
  expect([lastGate(night.work()).passed, trackedFindings(night.work())]).toEqual([false, []]);
});

it('asking for work or a tree that is not there is a fault that names the task', () => {
  const night = new Night();
  for (const id of ['1-1', '9-9']) expect(() => startedTask(night.state, id)).toThrow(`Task ${id} has not started`);
  expect(() => pinOf(night.run('1-1 implement').work())).toThrow('plan-1-1');
});

describe("a gate's finding", () => {
  const standing = (weight: string, { reasons = [], rulings = [], named = 'ab12' } = {}) => {
    const justifications = reasons.map((reason) => ({ finding: named, reason }));
    const work = played({ implement: [says({ justifications })] }).work();
    const reviews = rulings.map((accepted) => ({ result: { rulings: [{ finding: named, accepted, reason: '' }] } }));
    return trackedFindings({ ...work, reviews }, [finding('ab12', 'suppression', weight)]);
  };

  it.each([
    ['report', {}, 'noted', false],
    ['stop', { reasons: ['Needed.'], rulings: [true] }, 'for_person', true],
    ['rework', { reasons: ['Needed.'], rulings: [true] }, 'open', true],
    ['review', { rulings: [true] }, 'open', true],
    ['review', { reasons: [' '] }, 'open', true],
    ['review', { reasons: ['Needed.'], named: 'cd34' }, 'open', true],
    ['review', { reasons: ['Needed.'], named: '`#AB12` ' }, 'justified', false],
    ['review', { reasons: ['Needed.'], rulings: [false, true] }, 'accepted', false],
    ['review', { reasons: ['Needed.'], rulings: [true, false] }, 'rejected', true],
  ])('of weight %s with %j is %s, and blocks: %s', (weight, said, status, blocks) => {
    const cases = standing(weight, said);
    expect([cases[0].standing, blocking(cases).length > 0]).toEqual([status, blocks]);
  });

  it('has the latest justification that says something', () => {
    expect(standing('review', { reasons: ['First.', 'Second.', ''] })[0].justification).toBe('Second.');
  });

  it('is waived only for the check and the file that the person saw', () => {
    const work = played({ gate: [finds(finding('a'))] })
      .resume()
      .work();
    const later = [finding('a'), finding('a', 'secret'), { ...finding('a'), path: 'other.sql' }];
    expect(trackedFindings(work, later).map((each) => each.standing)).toEqual(['waived', 'for_person', 'for_person']);
  });

  it('is placed by as much as is known', () => {
    const places = [
      { path: 'a.js', line: 3 },
      { path: 'a.js', line: null },
      { path: '', line: 3 },
    ];
    expect(places.map(placeOf)).toEqual(['a.js:3', 'a.js', '3']);
  });
});

it.each([
  [{}, 'passed'],
  [{ flaky: true }, 'is flaky: it failed, then passed'],
  [{ exitCode: 2, excused: true }, 'failed with exit code 2, as it did on the base'],
  [{ timedOut: true }, 'was ended at the time limit (limits.gate)'],
])('a command with %j %s', (run, words) => {
  expect(describeEnding(commandRun(run))).toBe(words);
});

it.each([
  ['base_definitions', {}, false, 'the new code passes'],
  ['base_definitions', { exitCode: 1 }, true, 'the new code fails'],
  ['tests_without_code', {}, true, 'may not test it'],
  ['tests_without_code', { exitCode: 1 }, false, 'as they should'],
  ['old_tests', {}, false, 'still pass'],
  ['old_tests', { exitCode: 1 }, true, 'fail on its code'],
  ['old_tests', { exitCode: 1, isSetup: true }, false, 'Setup failed in the trial "old tests"'],
])('the trial %s that ends with %j is a doubt: %s', (kind, run, isDoubt, words) => {
  expect(verdictOf({ kind, commands: [commandRun(), commandRun(run)] })).toEqual({
    isDoubt,
    text: expect.stringContaining(words),
  });
});
