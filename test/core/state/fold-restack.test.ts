import { describe, expect, it } from 'vitest';
import { finishedTasks, tipOf } from '../../../src/core/state/queries.js';
import { Night, played, stoppedFor } from '../night.js';
import { ASKS, objects, planTask, RED } from '../values.js';

const THREE = { tasks: ['One', '+Two', '+Three'] };
const ANEW = 'start implement gate commit review finish deliver';
const REPLAYED = 'replay gate commit finish deliver';
const theirs = (task: string, ...commits: string[]) => ({ task, commits, tip: commits.at(-1) });

describe('redo', () => {
  it('does a middle task again and keeps the later one, with no agent for that', () => {
    const night = played({}, THREE).restack({ redone: ['1-2'], note: 'In verse', adopted: [theirs('1-2', 'mine')] });
    expect([night.state.stack, night.statuses]).toEqual([['1-1'], ['done', 'pending', 'running']]);
    night.run();
    expect(['1-1', '1-2', '1-3'].map((task) => night.didFor(task))).toEqual(['', ANEW, REPLAYED]);
    expect(night.attempts.at(-2)).toMatchObject({
      id: '1-2#3',
      conversation: null,
      notes: [{ task: '1-2', text: 'In verse' }],
    });
    expect([night.isSound, night.labels('1-3'), night.state.queue]).toEqual([true, [], []]);
    expect(night.state.tasks[1].tips).toEqual([expect.any(String), 'mine', tipOf(night.work('1-2'))]);
  });

  it('keeps the order of the stack in any number of lanes, whatever the order of the plan', () => {
    const night = played({}, { tasks: ['One', 'Two', 'Three'], mode: { jobs: 3 } });
    night.edit({ tasks: night.state.inputs.tasks.toReversed() }).restack({ redone: ['1-1'] });
    expect([night.next, night.state.notes]).toEqual([['1-1 start'], []]);
    expect(night.run().state.stack).toEqual(['1-1', '1-2', '1-3']);
  });

  it('goes before new work, even on the same files, with one lane', () => {
    const night = new Night({ tasks: [{ files: ['a'] }, { files: ['a'] }] })
      .run('1-2 implement')
      .restack({ redone: ['1-1'] });
    expect(night.next).toEqual(['1-2 implement', '1-1 start']);
    expect(night.run().state.stack).toEqual(['1-1', '1-2']);
  });

  it('opens a task whose box is ticked, and one above it too', () => {
    const night = played({}, THREE);
    night.edit({ tasks: night.state.inputs.tasks.map((task) => ({ ...task, done: true })) });
    expect(night.restack({ redone: ['1-2'] }).run().state.stack).toEqual(['1-1', '1-2', '1-3']);
  });

  it('ends the stops of its task, and of no other', () => {
    const night = stoppedFor(['escalated', 'timeout']).restack({ redone: ['1-1'] });
    expect([night.stops, night.run().state.stack]).toEqual([['1-2 timeout'], ['1-1']]);
  });

  it('ends what --keep-going went past in its task', () => {
    const night = stoppedFor(['escalated', 'escalated'], { mode: { keepGoing: true } });
    expect(night.restack({ redone: ['1-2'] }).stops).toEqual(['1-1 escalated']);
  });

  it('holds back what was above it and needs it, when it stops', () => {
    const night = played({}, { tasks: ['One', '+Two', 'Apart'] }).script({ implement: [ASKS] });
    expect(night.restack({ redone: ['1-1'] }).run().statuses).toEqual(['stopped', 'running', 'done']);
  });
});

describe('drop', () => {
  it('takes a task that is chosen in the report off the stack, and replays those above it', () => {
    const night = played({}, { tasks: ['One', '+Two'] })
      .say({ kind: 'drop', task: '1-1', redos: 0, note: '' })
      .run();
    expect([night.statuses, night.state.stack, night.isSound]).toEqual([['dropped', 'done'], ['1-2'], true]);
    expect([night.didFor('1-2'), night.didFor('run')]).toEqual([REPLAYED, 'restack report']);
  });

  it('is undone by redo, which brings the task back below those that depend on it', () => {
    const night = played({}, { tasks: ['Apart', 'Two', '+Three', 'Apart too'] })
      .restack({ dropped: ['1-2'] })
      .run();
    expect(night.phase).toBe('awaiting_check');
    expect(night.restack({ redone: ['1-2'] }).state.stack).toEqual(['1-1']);
    expect([night.run().state.stack, night.isSound]).toEqual([['1-1', '1-2', '1-3', '1-4'], true]);
  });

  it('brings a task back on top when all that depended on it are dropped too', () => {
    const night = played({}, { tasks: ['One', '+Two', 'Apart'] })
      .restack({ dropped: ['1-1', '1-2'] })
      .run();
    expect(night.restack({ redone: ['1-1'] }).run().state.stack).toEqual(['1-3', '1-1']);
  });

  it('leaves the stack alone for a task that is not on it, and frees its lane', () => {
    const night = played({ '1-2 implement': [ASKS] }, THREE).restack({ dropped: ['1-2'] });
    expect([night.state.stack, night.state.queue, night.work('1-2').lane]).toEqual([['1-1'], [], null]);
  });

  it('is not undone by the redo of another task', () => {
    const night = played({}, THREE)
      .restack({ dropped: ['1-2'] })
      .run();
    expect(night.restack({ redone: ['1-3'] }).state.queue).toEqual(['1-3']);
  });

  it('that is asked for outlasts a restack of something else', () => {
    const night = played({}, THREE).say({ kind: 'drop', task: '1-1', redos: 0, note: '' });
    expect(night.restack({ dropped: ['1-3'] }).run().state.stack).toEqual(['1-2']);
  });

  it('holds for a task that has not begun, through an edit of the plan', () => {
    const night = new Night({ tasks: ['One', '+Two'] }).restack({ dropped: ['1-1'] });
    expect(night.edit({ tasks: night.state.inputs.tasks }).run().statuses).toEqual(['dropped', 'done']);
    expect(night.restack({ redone: ['1-1'] }).state.tasks[0].earlier).toEqual([]);
  });
});

describe('sync', () => {
  it('gates the new base, and replays every task on it with its review', () => {
    const night = played({}, THREE).restack({ base: 'newer' }).run();
    expect([night.did[0], night.didFor('1-1'), night.didFor('1-3')]).toEqual(['run gate_base', REPLAYED, REPLAYED]);
    expect([night.work('1-1').start.commit, night.isSound, night.state.base.tips]).toEqual([
      'newer',
      true,
      ['base', 'newer'],
    ]);
  });

  it('does not make an unreviewed fix a reviewed one', () => {
    expect(
      played({ review: [objects({}, 'comment')] })
        .restack({ base: 'newer' })
        .run()
        .labels(),
    ).toEqual(['unreviewed']);
  });

  it('counts merged tasks as done, and leaves them out of the stack', () => {
    const night = played({}, THREE);
    const { finishedAt } = night.work('1-1');
    night.restack({ base: 'newer', merged: ['1-1'] }).run();
    expect([night.state.stack, night.didFor('1-1'), night.work('1-1').finishedAt]).toEqual([
      ['1-2', '1-3'],
      '',
      finishedAt,
    ]);
    expect(finishedTasks(night.state).map(({ plan }) => plan.id)).toEqual(['1-1', '1-2', '1-3']);
  });

  it('ends a task that was merged while its replay was stopped', () => {
    const night = played()
      .script({ gate: [RED, RED] })
      .restack({ base: 'newer' })
      .run();
    night.restack({ base: 'newest', merged: ['1-1'] });
    expect([night.stops, night.statuses, night.state.queue, night.run().didFor()]).toEqual([[], ['done'], [], '']);
  });

  it("takes the person's commits along, as unreviewed, and reports anew", () => {
    const night = played({}, THREE).restack({ adopted: [theirs('1-2', 'a', 'b')] });
    expect([night.state.stack, night.work('1-2').adopted]).toEqual([['1-1'], ['a', 'b']]);
    night.run();
    expect([night.didFor('1-2'), night.didFor('run')]).toEqual([REPLAYED, 'report']);
    expect([night.labels('1-2'), night.labels('1-3'), night.work('1-2').handEdits.length]).toEqual([
      ['unreviewed'],
      [],
      1,
    ]);
  });

  it("takes the person's commits along for a task that is on its way back", () => {
    const night = played()
      .restack({ base: 'newer' })
      .run('1-1 finish')
      .restack({ adopted: [theirs('1-1', 'a')] });
    expect([night.state.tasks[0].tips.at(-1), night.work().adopted]).toEqual(['a', ['a']]);
    expect(night.run().didFor()).toBe(REPLAYED);
  });

  it('hands a conflict to the implementer once, and has the result reviewed', () => {
    const night = played({ review: [objects()] }, { rules: { maxReworks: 3 } });
    night.script({ replay: [{ conflicts: ['a', 'b'] }], gate: [{ ...RED, unresolved: ['a', 'b'] }, RED] });
    expect(night.restack({ base: 'newer' }).run().didFor()).toBe('replay rework gate stop offer');
    expect(night.attempts.at(-1).role).toBe('implementer');
    expect(night.stop).toMatchObject({
      reason: 'conflict',
      step: 'gate',
      role: 'implementer',
      summary: expect.stringContaining('below it, in a, b, and'),
      evidence: ['Untouched, or with conflict markers left: a, b', 'Red.\nLog: test.log'],
    });
    expect(
      night
        .script({ review: [objects()] })
        .resume()
        .didFor(),
    ).toMatch(/^collect gate rework gate commit review .+ review finish/);
  });

  it('gives a replay its own reworks, though the last fix before it used them up', () => {
    const night = played({ review: [objects({}, 'comment')], gate: [{}, RED, {}, RED] });
    expect(night.restack({ base: 'newer' }).run().didFor()).toMatch(/^replay gate rework gate commit review finish/);
  });

  it('needs no new report when tasks are merged out of order', () => {
    expect(
      played({}, THREE)
        .restack({ base: 'newer', merged: ['1-2'] })
        .run()
        .didFor('run'),
    ).toBe('gate_base');
  });

  it('has a mended replay reviewed, though the person had ended the reviews of the task', () => {
    const night = stoppedFor(['review_limit'])
      .resume()
      .script({ gate: [RED] });
    expect(night.restack({ base: 'newer' }).run().labels()).toEqual([]);
  });
});

describe('an approved edit of the plan', () => {
  it('keeps the work of a deleted task, does an unticked one again, and puts a new one on top', () => {
    const night = played({}, THREE);
    const tasks = [
      planTask('1-0'),
      planTask('1-3', { title: 'Reworded', done: true, dependsOn: ['1-0'] }),
      planTask('1-2', { dependsOn: ['1-3'] }),
    ];
    night
      .edit({ tasks })
      .restack({ redone: ['1-2'] })
      .run();
    expect([night.state.stack, night.isSound]).toEqual([['1-1', '1-2', '1-3', '1-0'], true]);
    expect([night.statuses, night.didFor('1-3')]).toEqual([Array(4).fill('done'), REPLAYED]);
  });

  it('keeps a deleted task that is on its way back to the stack, but not one that waits to be redone', () => {
    const night = played({}, THREE)
      .restack({ redone: ['1-2'] })
      .edit({ tasks: [planTask('1-1')] });
    expect([night.statuses, night.run().state.stack]).toEqual([
      ['dropped', 'running', 'done'],
      ['1-1', '1-3'],
    ]);
  });

  it('drops a deleted task that had begun, until the plan takes it back', () => {
    const night = new Night(THREE).run('1-1 gate');
    const { tasks } = night.state.inputs;
    expect(night.edit({ tasks: [planTask('1-3')] }).statuses).toEqual(['dropped', 'pending']);
    expect(night.edit({ tasks }).next).toEqual(['1-1 gate']);
  });

  it('has the base gated again only if no task has begun', () => {
    expect(new Night(THREE).run('1-1 start').edit().next).toEqual(['run gate_base']);
    expect(new Night(THREE).run('1-1 gate').edit().next).toEqual(['1-1 gate']);
  });
});
