import { expect, it } from 'vitest';
import { played, recovering } from '../night.js';
import { RED } from '../values.js';

const CHAIN = ['One', '+Two', '+Three', '+Four', '+Five'];
const frees = (independent: string[], split = []) => ({
  result: { independent, split: split.map((title) => ({ title, details: [] })) },
});
const night = (turns: object, scene = {}) =>
  played(
    { '1-1 gate': [RED], ...turns },
    { tasks: CHAIN, rules: recovering({ ladder: ['replan'] }, { maxReworks: 0 }), ...scene },
  );

it('lets the tasks that the designer names go on past a stuck one, and holds back the rest', () => {
  const stopped = night({ replan: [frees(['1-2', '1-4', '9-9'])] });
  expect(stopped.statuses).toEqual(['stopped', 'done', 'pending', 'done', 'pending']);
  expect(['1-2', '1-4'].map((id) => stopped.work(id).aheadOf)).toEqual([['1-1'], ['1-1']]);
});

it('takes the rest in order once it is mended, also in lanes', () => {
  const resumed = night({ replan: [frees(['1-2', '1-4'])] }, { mode: { jobs: 4 } }).resume();
  expect([resumed.state.stack, resumed.isSound]).toEqual([['1-2', '1-4', '1-1', '1-3', '1-5'], true]);
  expect(['1-3', '1-5'].map((id) => resumed.work(id))).toMatchObject(
    Array(2).fill({ aheadOf: [], gates: { length: 1 } }),
  );
});

it('frees nothing when the designer names nothing', () => {
  expect(night({}).state.stack).toEqual([]);
});

it('keeps to what the author says that a task needs, directly or not', () => {
  const tasks = [
    'One',
    '+Two',
    { dependsOn: ['1-2', '1-1'], needs: ['1-1'] },
    { dependsOn: ['1-3'], needs: ['1-3'] },
    '+Five',
  ];
  expect(night({ replan: [frees(['1-2', '1-3', '1-4', '1-5'])] }, { tasks }).state.stack).toEqual(['1-2', '1-5']);
});

it("keeps the plan's order while the parts of a split get on, and frees only when one stops", () => {
  const replan = [frees(['1-2'], ['A', 'B'])];
  expect(night({ replan }, { mode: { jobs: 2 } }).work('1-2')).toMatchObject({
    aheadOf: [],
    start: { branch: 'plan-1-1-part2' },
  });
  expect(night({ replan, '1-1-part1 gate': [RED] }).state.stack).toEqual(['1-2']);
});

it('lets a task that has gone ahead finish, and starts no other, once the stuck one is resumed', () => {
  const stopped = night(
    { replan: [frees(['1-2', '1-3'])], '1-2 implement': [{ failure: { cause: 'timeout' } }] },
    { mode: { jobs: 3 } },
  );
  expect(stopped.reply().run('1-2 implement').next).toEqual(
    ['1-1 collect', '1-2 implement'].map((step) => expect.stringContaining(step.slice(0, 4))),
  );
});

it('goes on with the parts of a task that went ahead', () => {
  const turns = { '1-1 replan': [frees(['1-2', '1-3'])], '1-2 gate': [RED], '1-2 replan': [frees([], ['A', 'B'])] };
  expect(night(turns).state.stack).toEqual(['1-2-part1', '1-2-part2', '1-3']);
});

it('needs both judgements to go past two stuck tasks', () => {
  const turns = {
    '1-1 replan': [frees(['1-2', '1-3', '1-4'])],
    '1-2 gate': [RED],
    '1-2 replan': [frees(['1-4', '1-5'])],
  };
  const stopped = night(turns);
  expect([stopped.state.stack, stopped.work('1-4').aheadOf]).toEqual([['1-4'], ['1-1', '1-2']]);
});
