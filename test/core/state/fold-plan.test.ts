import { expect, it } from 'vitest';
import { isSkipped } from '../../../src/core/state/queries.js';
import { played } from '../night.js';
import { ASKS, planTask, RED } from '../values.js';

const tick = (id: string) => ({ saved: [{ kind: 'tick', task: planTask(id, { done: true }) }] });

it('moves a stopped task on top of one that the plan has gained before it', () => {
  const night = played({ gate: [RED, RED] });
  night.edit({ tasks: [planTask('1-2'), planTask('1-1', { dependsOn: ['1-2'] })] }).run();
  expect([night.didFor(), night.work().start.branch]).toEqual([
    'collect replay gate commit review finish deliver',
    'plan-1-2',
  ]);
});

it('leaves a stopped task where it is when only others have finished meanwhile', () => {
  const night = played({ '1-2 gate': [RED, RED] }, { tasks: ['One', '+Two', 'Three'] });
  expect(night.resume().didFor('1-2')).toMatch(/^collect gate commit review/);
});

it('takes a tick on a stopped task as a skip, also after a redo', () => {
  const night = played({ implement: [{}, {}, ASKS] }, { tasks: ['One', '+Two'] })
    .restack({ redone: ['1-1'] })
    .run();
  night.reply('', tick('1-1')).run();
  expect([night.state.tasks.map(isSkipped), night.state.stack, night.state.queue]).toEqual([
    [true, false],
    ['1-2'],
    [],
  ]);
});

it('does not take the tick of work that was finished for a skip of its replay or its redo', () => {
  for (const change of [{ base: 'newer' }, { redone: ['1-1'] }]) {
    const night = played().restack(change).reply('', tick('1-1')).run();
    expect([night.state.tasks.map(isSkipped), night.state.stack]).toEqual([[false], ['1-1']]);
  }
});
