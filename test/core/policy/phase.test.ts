import { expect, it } from 'vitest';
import { decide } from '../../../src/core/policy/decide.js';
import { isInStep, waitingTasks } from '../../../src/core/policy/phase.js';
import { Night } from '../night.js';
import { ASKS, HOUR } from '../values.js';

/** Records that the task's next attempt has started, and nothing of its end. */
function begin(night: Night, task: string) {
  const action = decide(night.state).find((each) => each.task === task);
  return night.record(night.perform(action).slice(0, 1));
}

const waitsAnHour = (night: Night) => {
  const until = new Date(night.now + HOUR).toISOString();
  const wait = { task: '1-1', role: 'implementer', kind: 'quota', until, reason: 'The quota is used up' };
  return night.record([{ type: 'wait_started', wait }]);
};

it('has a task that is ahead wait once only its review is left', () => {
  const night = new Night({ tasks: ['One', '+Two'], mode: { ahead: true } }).run('1-1 review').step('1-2');
  expect(waitingTasks(night.state)).toEqual([]);
  while (night.next.length > 1) night.step('1-2');
  expect([waitingTasks(night.state), night.statuses]).toEqual([['1-2'], ['running', 'running']]);
});

it('has a task wait while its role works in another lane, until its own attempt starts', () => {
  const night = new Night({ tasks: ['One', 'Two'], mode: { jobs: 2 } }).run('1-1 start').step('1-1').step('1-2');
  expect(waitingTasks(begin(night, '1-1').state)).toEqual(['1-2']);
  expect(waitingTasks(begin(night, '1-2').state)).toEqual([]);
});

it('has no step to finish at a stop or in a wait', () => {
  const stopped = new Night({ mode: { waits: true }, turns: { implement: [ASKS] } }).run();
  const waiting = waitsAnHour(new Night().run('1-1 implement'));
  expect([stopped, waiting].map(({ state, now }) => isInStep(state, now))).toEqual([false, false]);
  expect(waitingTasks(waiting.state)).toEqual(['1-1']);
});

it('still has the step that was under way when the pause was recorded', () => {
  const night = begin(new Night().run('1-1 implement'), '1-1').record([{ type: 'paused', reason: 'Asked.' }]);
  expect([isInStep(night.state, night.now), waitingTasks(night.state)]).toEqual([true, []]);
});
