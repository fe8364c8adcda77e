import { expect, it } from 'vitest';
import { complaintsOf } from '../../../../src/core/state/versions.js';
import { played } from '../../night.js';

const ng = (task: string, number: number) => ({
  id: `task/${task}/1`,
  number,
  title: `Try ${task}`,
  subject: '',
  status: 'ng',
  comment: `Bad ${task}`,
});
const verdict = { kind: 'verdict', version: 1, comment: '', items: [ng('1-1', 1), ng('1-2', 2), ng('1-3', 3)] };

it.each(['before', 'after'])('has NG items become work beside a redo and a drop, %s those are begun', (when) => {
  const night = played({}, { tasks: ['One', 'Two', 'Three'] });
  night.say({ kind: 'redo', task: '1-2', redos: 0, note: '' }, { kind: 'drop', task: '1-3', redos: 0, note: '' });
  if (when === 'after') night.run('1-2 start');
  night.say(verdict).run();

  expect(complaintsOf(night.state.verdicts[0]).map(({ number }) => number)).toEqual([1]);
  const redone = night.attempts.findLast(({ task, step }) => task === '1-2' && step === 'implement');
  expect(redone.notes).toEqual([{ task: '1-2', text: expect.stringMatching(/Try 1-2\nBad 1-2$/) }]);
  expect(night.steps.slice(6, 9)).toEqual(['1-2 implement', '1-2 review', 'null feedback']);
  expect(night.state.stack).toEqual(['1-1', '1-2', 'fb1-1']);
});

it('needs no designer when every NG is about work that is given up', () => {
  const night = played().say({ kind: 'redo', task: '1-1', redos: 0, note: '' }, { ...verdict, items: [ng('1-1', 1)] });
  expect(night.run().steps).not.toContain('null feedback');
});
