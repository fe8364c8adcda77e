import { describe, expect, it } from 'vitest';
import { findTask } from '../../../src/core/state/queries.js';
import { Night, played } from '../night.js';
import { ASKS, objects, planTask } from '../values.js';

const JOINS = { result: { join_next: true } };

describe('a task that cannot pass without the next', () => {
  it('takes up to three tasks under one branch, gate and review', () => {
    const night = played(
      { implement: [JOINS, JOINS, JOINS] },
      { tasks: ['Move', '+Move more', '+Mend imports', '+Rest'] },
    );
    expect(night.didFor()).toBe('start implement join implement join implement gate commit review finish deliver');
    expect([night.state.stack, night.statuses]).toEqual([['1-1', '1-4'], Array(4).fill('done')]);
    expect(['1-1', '1-4'].map((id) => findTask(night.state, id).plan.criteria)).toEqual([
      ['Move', 'Move more', 'Mend imports'],
      ['Rest'],
    ]);
  });

  it('takes the next that is open, and none before it', () => {
    const night = played(
      { '1-1 implement': [ASKS], '1-2 implement': [JOINS] },
      { tasks: ['A', 'B', { done: true }, 'D'] },
    );
    expect(night.state.tasks.map(({ joinedTo }) => joinedTo)).toEqual([null, null, null, '1-2']);
  });

  it.each([
    ['there is none', { tasks: ['One'] }],
    ['that is for a person', { tasks: ['One', { forPerson: true }] }],
    ['that is for another platform', { tasks: ['One', { platform: 'iOS' }] }],
    ['that waits for a third', { tasks: ['One', { dependsOn: ['1-3'] }, 'Three', 'Four'] }],
    ['that has begun in another lane', { tasks: ['One', 'Two'], mode: { jobs: 2 } }],
  ])('is gated alone when %s', (_, scene) => {
    expect(played({ '1-1 implement': [JOINS] }, scene).didFor()).toMatch(/^start implement gate/);
  });

  it('is gated alone once it has been reviewed', () => {
    expect(played({ review: [objects()], fix: [JOINS] }, { tasks: ['One', 'Two'] }).state.stack).toEqual([
      '1-1',
      '1-2',
    ]);
  });

  it('is gated alone once the person has edited it', () => {
    const night = new Night({ tasks: ['One', 'Two'], turns: { implement: [JOINS] } }).run('1-1 join');
    night.record([{ type: 'edits_collected', task: '1-1', pin: { commit: 'mine', tree: 'mine' } }]);
    expect(night.next).toEqual(['1-1 gate']);
  });

  it('holds back what depends on the task that it took in', () => {
    const night = played({ implement: [JOINS, ASKS] }, { tasks: ['One', '+Two', '+Three'] });
    expect(night.statuses).toEqual(['stopped', 'stopped', 'pending']);
  });

  it('answers for all that the plan says of both, also after an edit of the plan', () => {
    const parts = (name: string) => ({
      title: name,
      verify: [name, 'both'],
      files: [name],
      items: [name],
      expectedLines: 10,
      protectedAreas: [{ name, note: '' }],
    });
    const night = played({ implement: [JOINS, ASKS] }, { tasks: [parts('a'), parts('b')] });
    const both = {
      title: 'a; b',
      text: '- [ ] **1-1**: a\n\n- [ ] **1-2**: b',
      verify: ['a', 'both', 'b'],
      files: ['a', 'b'],
      items: ['a', 'b'],
      expectedLines: 20,
      protectedAreas: [{ name: 'a' }, { name: 'b' }],
    };
    expect(night.state.tasks[0].plan).toMatchObject(both);
    expect(night.edit({ tasks: night.state.inputs.tasks }).state.tasks[0].plan).toMatchObject(both);
  });

  it.each([
    [10, null],
    [null, 10],
  ])('has no estimate when its parts have %s and %s', (...estimates) => {
    const night = played({ implement: [JOINS] }, { tasks: estimates.map((expectedLines) => ({ expectedLines })) });
    expect(night.state.tasks[0].plan.expectedLines).toBeNull();
  });

  it('lets the other go when it leaves the plan itself', () => {
    const night = played({ implement: [JOINS, ASKS] }, { tasks: ['One', 'Two'] });
    expect(night.edit({ tasks: [planTask('1-2')] }).statuses).toEqual(['dropped', 'pending']);
  });

  it('is redone along with the other, and both are pending until then', () => {
    const night = played({ implement: [JOINS] }, { tasks: ['One', 'Two'] }).restack({ redone: ['1-1'] });
    expect(night.statuses).toEqual(['pending', 'pending']);
    expect([night.run().state.stack, night.statuses]).toEqual([['1-1'], ['done', 'done']]);
  });
});
