import { describe, expect, it } from 'vitest';
import { eventsOf, isBookkeeping } from '../../../src/core/policy/bookkeeping.js';
import { decide } from '../../../src/core/policy/decide.js';
import { Night, played } from '../night.js';
import { ASKS, failing, objects, planTask, RED } from '../values.js';

const TWO_LANES = { tasks: ['One', 'Two'], mode: { jobs: 2 } };
const naming = (...files: string[][]) => files.map((each) => ({ files: each }));

describe('lanes', () => {
  it('run independent tasks side by side into one linear stack, but not two that name one file', () => {
    const night = new Night({ tasks: naming(['src/a.js'], ['src/b.js'], ['src/a.js']), mode: { jobs: 3 } });
    expect(night.run('1-1 gate').statuses).toEqual(['running', 'running', 'pending']);
    expect([night.work('1-1').lane, night.work('1-2').lane]).toEqual([0, 1]);
    expect(night.run('1-3 start').statuses[0]).toBe('done');
    expect([night.run().state.stack, night.isSound]).toEqual([['1-1', '1-2', '1-3'], true]);
    expect(night.state.tasks.map(({ work }) => [work.attempts[0].lane, work.gates[0].lane])).toEqual([
      [0, 0],
      [1, 1],
      [0, 0],
    ]);
  });

  it.each([
    [['src'], ['src/a.js'], false],
    [['src/a.js', 'b.js'], ['c.js', 'src/'], false],
    [['./SRC//a.js'], ['src/a.js'], false],
    [['src/./a.js'], ['src/a.js'], false],
    [['.'], [], false],
    [['src/a'], ['src/ab'], true],
    [['a.js'], ['src/a.js'], true],
    [['a.js'], [], true],
  ])('for tasks that name %j and %j are side by side: %s', (one, other, isApart) => {
    const night = new Night({ tasks: naming(one, other), mode: { jobs: 2 } }).run('1-1 start');
    expect(night.next).toEqual(isApart ? ['1-1 start', '1-2 start'] : ['1-1 start']);
  });

  it('are never more than --jobs, also when an earlier run opened more', () => {
    const night = new Night({ tasks: ['One', 'Two', 'Three'], mode: { jobs: 2 } });
    expect(night.run('1-1 start').next).toEqual(['1-1 start', '1-2 start']);
    expect(night.run('1-1 gate').next).toEqual(['1-1 gate', '1-2 implement']);
    expect(night.restart({ jobs: 1 }).next).toEqual(['1-1 gate']);
  });

  it('catch two tasks that pass alone and fail together, when the second joins, and have its rework reviewed', () => {
    const night = played({ '1-2 gate': [{}, RED, RED, RED] }, TWO_LANES);
    expect(night.didFor('1-2')).toBe('start implement gate commit review replay gate rework gate stop offer');
    expect([night.statuses, night.stops]).toEqual([['done', 'stopped'], ['1-2 gate_failed']]);
    expect(night.resume().didFor('1-2')).toBe('collect gate rework gate commit review finish deliver');
    expect([night.isSound, night.labels('1-2')]).toEqual([true, []]);
  });

  it('keep the review of a task whose replay passes as it is', () => {
    const night = played({}, TWO_LANES);
    expect(night.didFor('1-2')).toBe('start implement gate commit review replay gate commit finish deliver');
    expect(night.labels('1-2')).toEqual([]);
  });

  it('let no task join while another is joining, so none is replayed twice', () => {
    const turns = { '1-1 review': [objects()], '1-3 gate': [{}, RED] };
    const night = played(turns, { tasks: ['One', 'Two', 'Three'], mode: { jobs: 3 } });
    expect(night.state.stack).toEqual(['1-2', '1-3', '1-1']);
    expect(night.did.filter((each) => each.endsWith('replay'))).toEqual(['1-3 replay', '1-1 replay']);
  });

  it('let one of two tasks that are ready finish, and deliver it before the other joins', () => {
    const night = new Night(TWO_LANES).run('1-2 review');
    const approve = (task: string) => {
      const due = () => decide(night.state).find((action) => action.task === task);
      while (night.work(task).milestone !== 'answered')
        night.record(isBookkeeping(due()) ? eventsOf(due(), night.state) : night.perform(due()));
    };
    ['1-1', '1-2'].forEach(approve);
    expect(night.next).toEqual(['1-1 finish']);
    expect(night.record([{ type: 'task_finished', task: '1-1' }]).next).toEqual(['1-1 deliver']);
  });

  it('let no new task finish before one that is being redone', () => {
    const night = new Night({ tasks: ['One', 'Two'] })
      .run('1-2 review')
      .restart({ jobs: 2 })
      .restack({ redone: ['1-1'] });
    expect(night.run().state.stack).toEqual(['1-1', '1-2']);
  });

  it('are free again once their task has left the plan', () => {
    const night = new Night().run('1-1 gate').edit({ tasks: [planTask('1-2')] });
    expect(night.run('1-2 gate').work('1-2').lane).toBe(0);
  });
});

describe('the order of tasks', () => {
  it('follows dependencies, and skips what the person ticked', () => {
    const night = played({}, { tasks: [{ dependsOn: ['1-2', '1-3'] }, 'First', { done: true }] });
    expect([night.state.stack, night.statuses]).toEqual([
      ['1-2', '1-1'],
      ['done', 'done', 'done'],
    ]);
    expect([night.work('1-1').start.branch, night.state.tasks[2].work]).toEqual(['plan-1-2', null]);
  });

  it('holds back only what depends on a stopped task, with one lane too', () => {
    const night = played({ '1-1 implement': [ASKS] }, { tasks: ['Ask', '+Follow', 'Apart'] });
    expect(night.statuses).toEqual(['stopped', 'pending', 'done']);
    expect([night.work('1-1').lane, night.work('1-3').attempts[0].lane]).toEqual([0, 1]);
    expect([night.reply('-note=Go').run().state.stack, night.isSound]).toEqual([['1-3', '1-1', '1-2'], true]);
  });

  it("does all that the agents can before it stops for a person's task", () => {
    const night = played({}, { tasks: [{ forPerson: true }, 'Apart', { forPerson: true, dependsOn: ['1-1'] }] });
    expect([night.did.at(-1), night.statuses]).toEqual(['1-1 stop', ['stopped', 'done', 'pending']]);
  });

  it('leaves a started task to the person once the plan gives it to them', () => {
    const night = new Night().run('1-1 gate');
    night.edit({ tasks: [{ ...night.state.inputs.tasks[0], forPerson: true }] });
    expect([night.run().didFor(), night.stops]).toEqual(['stop offer', ['1-1 human_task']]);
  });

  it('starts nothing new after a refused key, which every task would meet, but ends what has begun', () => {
    const night = played({ '1-1 implement': [failing('auth')] }, { tasks: ['One', 'Two', 'Three'], mode: { jobs: 2 } });
    expect(night.statuses).toEqual(['stopped', 'done', 'pending']);
  });

  it('writes no report while tasks wait for each other', () => {
    expect(played({}, { tasks: ['One', { dependsOn: ['1-3'] }, '+Three'] }).state.reports).toEqual([]);
  });
});
