import { describe, expect, it } from 'vitest';
import { parsePlan } from '../../src/plan/parse.js';
import { withPhase } from '../../src/plan/phase.js';
import { setTicks, withoutTicks } from '../../src/plan/tick.js';
import { SAMPLES } from './samples.js';

const read = (value, grouping?) => parsePlan(JSON.stringify(value, null, 1), 'plan.json', grouping);
const order = ({ tasks }) => tasks.map(({ id, done, dependsOn }) => `${id}${done ? ' done' : ''}<${dependsOn}`);
const task = (id, status = 'pending', more = {}) => ({ id, title: `Work ${id}`, status, ...more });

it.each([
  ['ralph', '{"userStories":[{"id":"US-1","title":"Timer","passes":false}]}', 'false', 'true'],
  ['ralph', '\uFEFF{ "userStories" : [\r\n\t  {"passes"\t:  false , "title":"é😀", },\r\n]} // a', 'false', 'true'],
  ['ralph', '[{"description":"Timer","steps":["Ring"],"passes":false}]', 'false', 'true'],
  ['ralph', '{"stories":[{"id":1,"title":"Timer","status":"pending"}]}', 'pending', 'done'],
  ['ralph', '{"userStories":[{"id":"US-1","title":"Nowhere to tick"}]}', '', ''],
  ['taskmaster', '{"master":{"tasks":[{"id":1,"title":"Timer","status":"pending"}]}}', 'pending', 'done'],
  ['taskmaster', '\uFEFF{"tasks":[\r\n   {"id":1,"title":"Timer",\r\n "status" :"pending"}]}\r\n', 'pending', 'done'],
])('ticks and unticks a plan of %s in place: %j', (dialect, text, open, done) => {
  const plan = parsePlan(text, 'plan.json');
  const keys = plan.items.map(({ key }) => key);
  const ticked = setTicks(text, keys, true, { dialect });
  expect(plan).toMatchObject({ dialect, tasks: [{ done: false }] });
  expect(ticked).toBe(text.replace(open, done));
  expect(parsePlan(ticked, 'plan.json').items).toMatchObject([{ key: keys[0], done: open !== '' }]);
  expect(withoutTicks(ticked, dialect)).toBe(withoutTicks(text, dialect));
  expect(setTicks(ticked, keys, false, { dialect })).toBe(text);
});

it.each(['ralph', 'taskmaster'])('adds a feedback task to %s that is last, declares its areas and ticks', (dialect) => {
  const { text, path } = SAMPLES[dialect];
  const mend = { title: 'Mend', platform: '', details: ['Protected: ci'], protected_areas: ['db'], items: [] };
  const grown = withPhase(Buffer.from(text), { round: 1, version: 1, tasks: [mend] }, dialect).toString();
  const [, before, added] = parsePlan(grown, path).tasks;
  expect(added).toMatchObject({ id: 'fb1-1', dependsOn: [before.id], protectedAreas: [{ name: 'db' }] });
  expect(grown.trim()).toBe(JSON.stringify(JSON.parse(grown), null, dialect === 'ralph' ? 2 : '\t'));
  expect(parsePlan(setTicks(grown, added.items, true, { dialect }), path).tasks[2].done).toBe(true);
});

describe('Ralph', () => {
  const story = (id, priority, more = {}) => ({ id, title: id, priority, passes: false, ...more });

  it('runs stories by priority, and after those that they name', () => {
    const userStories = [
      story('c', 3),
      story('a', 1, { passes: true }),
      story('b', 2, { dependsOn: ['d'] }),
      story('d'),
    ];
    expect(order(read({ userStories }))).toEqual(['a done<', 'd<a', 'b<d', 'c<b']);
  });

  it.each([{ passes: 'true' }, { passes: null }, { status: 'done' }])('is open and warned of with %j', (more) => {
    expect(read({ userStories: [story('a', 1, more)] })).toMatchObject({
      tasks: [{ done: false }],
      warnings: [{ line: 4 }],
    });
  });
});

describe('task-master', () => {
  it('follows dependencies, also those of subtasks', () => {
    const subtasks = [task(1), task(2, 'pending', { dependencies: [1, '3.1'] })];
    const tasks = [
      task(1, 'done'),
      task(2, 'done', { dependencies: [1], subtasks }),
      task(3, 'pending', { subtasks: [task(1)] }),
    ];
    expect(order(read({ tasks }))).toEqual(['1 done<', '2<1,3', '3<']);
    expect(order(read({ tasks }, { group: 'item', maxItems: 1 }))).toEqual([
      '1 done<',
      '2.1<1',
      '2.2<1,2.1,3.1',
      '3.1<',
    ]);
  });

  it('runs nothing that is cancelled, deferred or waits for what is deferred', () => {
    const plan = read({
      tasks: [
        task(1, 'cancelled', { subtasks: [task(1)] }),
        task(2, 'deferred'),
        task(3, 'pending', { dependencies: [2] }),
        task(4, 'pending', { dependencies: [1] }),
      ],
    });
    expect(order(plan)).toEqual(['4<']);
    expect(plan.leftOut.map(({ id, reason }) => `${id} ${reason}`)).toEqual([
      '1.1 cancelled',
      '2 deferred',
      '3 deferred',
    ]);
    expect(plan.warnings.map(({ message }) => message.slice(0, 12))).toEqual(['3 is not run', '4 runs witho']);
  });

  it.each([
    [{ tasks: [task(1, 'review')] }, 'read as open'],
    [{ tasks: [task(1, 'pending', { dependencies: [9] })] }, 'no task 9'],
    [{ tasks: [task(1, 'pending', { subtasks: [task(1, 'done')] })] }, 'its subtasks are not'],
    [{ beta: { tasks: [task(7)] }, master: { tasks: [task(1)] } }, 'tag beta'],
  ])('keeps task 1 open in %j, and warns', (value, message) => {
    const plan = read(value);
    expect(order(plan)).toEqual(['1<']);
    expect(plan.warnings).toMatchObject([{ message: expect.stringContaining(message) }]);
  });

  it('ticks a task with its last subtask, and leaves what is cancelled or left for a person', () => {
    const { text, path } = SAMPLES.taskmaster;
    const { items } = parsePlan(text, path).tasks[0];
    const statuses = (except) =>
      setTicks(text, items, true, { dialect: 'taskmaster', except })
        .match(/(?<="status": ")[\w-]+/g)
        ?.join();
    expect(statuses([])).toBe('done,done,cancelled,done,pending,deferred');
    expect(statuses(['1.3'])).toBe('pending,done,cancelled,pending,pending,deferred');
  });

  it('counts cancelling a task as an edit', () => {
    const { text } = SAMPLES.taskmaster;
    expect(withoutTicks(text.replace('pending', 'cancelled'), 'taskmaster')).not.toBe(withoutTicks(text, 'taskmaster'));
  });
});
