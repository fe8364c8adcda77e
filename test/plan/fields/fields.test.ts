import { describe, expect, test } from 'vitest';
import { planOf, problemsWith, taskWith } from '../plans.js';

describe('an estimate', () => {
  test.each([
    ['120', 120],
    ['~50 lines', 50],
    ['about 1 200', 1200],
    ['1.5k', 1500],
    ['100-150', 150],
    ['100 to 150 lines', 150],
    ['120 (80 code + 40 tests)', 80],
    ['120 including 40 for tests', 80],
    ['120 without tests', 120],
    ['80 + 40 tests', 80],
    ['約1,200行 (実装600行 + テスト500行 + ドキュメント100行)', 700],
    ['約 -800 行', 800],
    ['約 -800 行（実装 -500 行 + テスト -300 行）', 500],
    ['約 30 行（削除のみ）', 30],
    ['テスト ~90 行, 実装 ~20 行（変更）', 20],
    ['テスト ~90 行', 0],
  ])('of %s is %d lines', (value, expectedLines) => {
    expect(taskWith(`Expected lines: ${value}`)).toMatchObject({ expectedLines, warnings: [] });
  });

  test.each(['small', '約 N 行', '1.200', '50 (tests 90)', '3 files of 20', ''])('of "%s" is a warning', (value) => {
    expect(taskWith(`Expected lines: ${value}`)).toMatchObject({ expectedLines: null, warnings: [{ line: 3 }] });
  });
});

describe('dependencies', () => {
  const tasks = ['- [ ] **1-1**: A', '- [ ] **1-2**: B', '- [ ] **2a.1**: C', '- [ ] **3-1**: D'];

  test.each([
    ['None.', []],
    ['1-1, `2A.1`', ['1-1', '2a.1']],
    ['after 1-1 and 1-2 (not 2a.1)', ['1-1', '1-2']],
    ['１－２の完了後', ['1-2']],
    ['the schema (1-1)', ['1-1']],
    ['1-1〜2a.1', ['1-1', '1-2', '2a.1']],
    ['1-1..1-2', ['1-1', '1-2']],
  ])('written as %s are %j', (value, dependsOn) => {
    const plan = planOf(...tasks, `  - **Depends on**: ${value}`);
    expect([plan.tasks[3].dependsOn, plan.warnings]).toEqual([dependsOn, []]);
  });

  test('that name no task fall back on the task before, with a warning', () => {
    const plan = planOf(...tasks, '  - Depends on: the weather');
    expect([plan.tasks[3].dependsOn, plan.warnings]).toMatchObject([['2a.1'], [{ line: 6 }]]);
  });

  test('on an unknown id are only a warning once the task is done', () => {
    expect(planOf('- [x] **1-1**: A', '  - Depends on: 0-9')).toMatchObject({
      tasks: [{ dependsOn: [] }],
      warnings: [{ line: 3 }],
    });
  });

  test('may point forwards, but not in a circle, even through the implied ones', () => {
    const start = ['- [ ] **1**: A', '  - Depends on: 2', '- [ ] **2**: B'];
    expect(planOf(...start, '  - Depends on: none').tasks[0].dependsOn).toEqual(['2']);
    expect(problemsWith(...start)).toMatchObject([{ line: 2, message: expect.stringContaining('1 → 2 → 1') }]);
  });
});

describe('a Verify field', () => {
  test.each([
    ['`a`, `b (c)` and ``echo `d` ``', ['a', 'b (c)', 'echo `d`']],
    ['`make check` (needs `docker`)', ['make check']],
    ['\n    - `a`\n    - `b`', ['a', 'b']],
    ['\n    ```sh\n    cd web\n    make\n    ```', ['cd web\nmake']],
  ])('of %j runs %j', (value, verify) => {
    expect(taskWith(`Verify: ${value}`)).toMatchObject({ verify, criteria: ['Title'], warnings: [] });
  });

  test.each(['the page shows tags', '`reset` empties the list'])('that says "%s" is reviewed, not run', (value) => {
    const expected = { verify: [], criteria: ['Title', value], warnings: [{ line: 3 }] };
    expect(taskWith(`Verify: ${value}`)).toMatchObject(expected);
  });
});

describe('other fields', () => {
  test('protected areas add up over several lines, with or without bullets', () => {
    const { protectedAreas } = taskWith('Protected: `db` (a (b), c)\n    Protected: deps', 'Protected: none');
    expect(protectedAreas).toEqual([
      { name: 'db', note: 'a (b), c' },
      { name: 'deps', note: '' },
    ]);
  });

  test.each(['db)', '(a table)'])('Protected: %s is an error', (value) => {
    expect(problemsWith('- [ ] **1**: A', `  - Protected: ${value}`)).toMatchObject([{ line: 3 }]);
  });

  test.each([
    ['Human', true, 0],
    ['Claude', false, 0],
    ['Aiko', true, 1],
  ])('the assignee %s is a person: %s', (value, forPerson, warnings) => {
    const task = taskWith(`Assignee: ${value}`);
    expect([task.forPerson, task.warnings.length]).toEqual([forPerson, warnings]);
  });

  test('a bullet with an unknown label is a criterion', () => {
    expect(taskWith('**Note**: keep it small').criteria).toEqual(['Title', '**Note**: keep it small']);
  });
});
