import { expect, it } from 'vitest';
import { lastOwnGate } from '../../../src/core/state/queries.js';
import { Night, played } from '../night.js';
import { finding } from '../values.js';

const DUE = { isExamDue: true };
const BENT = finding('f1', 'test_bent', 'review');

it('an exam that no review has brought along is held before the task ends', () => {
  const night = played({ gate: [DUE] });
  expect(night.didFor()).toBe('start implement gate commit review examine finish deliver');
  expect(lastOwnGate(night.work())).toMatchObject({ passed: true, isExamDue: false });
});

it("an exam's finding takes the commit back, and goes to the agent", () => {
  const night = new Night({ turns: { gate: [DUE] } }).run('1-1 review');
  night.record([{ type: 'examined', task: '1-1', findings: [BENT], trials: [], passed: false }]);
  expect(night.work().commits).toEqual([]);
  expect(lastOwnGate(night.work())).toMatchObject({ passed: false, findings: [BENT] });

  expect(night.run().didFor()).toBe('rework gate commit review finish deliver');
  expect([night.work().commits.length, night.isSound]).toEqual([1, true]);
});

it('a review that came before such a finding does not stand for the reworked tree', () => {
  const night = played({ gate: [DUE], examine: [{ findings: [BENT] }] });
  expect(night.didFor()).toBe('start implement gate commit review examine rework gate commit review finish deliver');
});
