import { describe, expect, test } from 'vitest';
import { planOf, problemsWith, read } from './plans.js';

const FIRST_TASK = `- [x] **1-1**: [Web] Store \`tags\`
  - A post has at most ten,
    in any order <!-- agreed -->
    - [ ] Even drafts
  - **Protected**: db (one table, one index), deps
  - **Expected lines**: 120 (tests 40) <!-- a guess -->
  - **Expected files**: 3
  - **Verify**: \`npm test -- tags\``;
const PLAN = `# Tags

## Design
<!-- hidden -->
### Storage
One table. \`<!-- kept -->\`

## Agreed design constraints
No new packages.

## Tasks
### Phase 1
${FIRST_TASK}

- [ ] **1-2**: Announce it
  - **Assignee**: human
`;
const withoutText = (plan) => ({
  ...plan,
  items: plan.items.map((item) => ({ ...item, line: 0 })),
  tasks: plan.tasks.map((task) => ({ ...task, text: '', line: 0 })),
});

describe('reading a plan', () => {
  test('gives its title, design, constraints and tasks', () => {
    expect(read(PLAN)).toEqual({
      dialect: 'korylus',
      language: 'en',
      title: 'Tags',
      design: '### Storage\nOne table. `<!-- kept -->`',
      constraints: 'No new packages.',
      leftOut: [],
      warnings: [],
      items: [
        expect.objectContaining({ id: '1-1', line: 13, done: true }),
        expect.objectContaining({ id: '1-2', done: false }),
      ],
      tasks: [
        {
          files: [],
          items: ['1-1'],
          cites: [],
          id: '1-1',
          title: 'Store `tags`',
          platform: 'Web',
          line: 13,
          done: true,
          text: FIRST_TASK,
          criteria: ['Store `tags`', 'A post has at most ten, in any order', 'Even drafts'],
          protectedAreas: [
            { name: 'db', note: 'one table, one index' },
            { name: 'deps', note: '' },
          ],
          expectedLines: 80,
          dependsOn: [],
          forPerson: false,
          verify: ['npm test -- tags'],
        },
        expect.objectContaining({ id: '1-2', done: false, dependsOn: ['1-1'], forPerson: true, expectedLines: null }),
      ],
    });
  });

  test('understands Japanese as a Japanese keyboard types it', () => {
    const plan = read(`## 設計
表は一つ。
## タスクリスト
- ［　］ **１－１**：［Go］ 保存する
　- 保護領域：db（表、索引）、deps
　- **想定ファイル数**：約 ３ ファイル
　- **想定行数**：約 １，２００ 行（実装 ７００ 行 ＋ テスト ５００ 行）
-　[ ] **1-2**: 告知する
  - 依存: なし（1-1 と並行可能）
  - 担当: ユーザー`);
    expect(plan).toMatchObject({ language: 'ja', title: 'plan', design: '表は一つ。', warnings: [] });
    expect(plan.tasks).toMatchObject([
      {
        id: '1-1',
        platform: 'Go',
        criteria: ['保存する'],
        expectedLines: 700,
        protectedAreas: [{ name: 'db', note: '表、索引' }, { name: 'deps' }],
      },
      { id: '1-2', dependsOn: [], forPerson: true },
    ]);
  });

  test.each([
    ['CRLF and a BOM', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['star bullets', (text) => text.replace(/^( *)- /gm, '$1* ')],
    ['plus bullets', (text) => text.replace(/^( *)- /gm, '$1+ ')],
    ['tabs', (text) => text.replace(/^( {2})+/gm, (indent) => '\t'.repeat(indent.length / 2))],
    [
      'no-break spaces after markers',
      (text) => text.replace(/^( *-|#+) /gm, '$1\u00a0').replace('\u00a0Storage', ' Storage'),
    ],
    ['a capital X', (text) => text.replace('[x]', '[X]')],
    ['colons inside the bold', (text) => text.replaceAll('**:', ':**')],
    ['full-width colons', (text) => text.replaceAll('**: ', '**：')],
    ['plain labels in capitals', (text) => text.replace(/\*\*([A-Z][a-z ]+)\*\*/g, (_, label) => label.toUpperCase())],
    ['front matter', (text) => `---\nowner: me\n# Not the title\n---\n${text}`],
  ])('with %s gives the same', (_, change) => {
    expect(withoutText(read(change(PLAN)))).toEqual(withoutText(read(PLAN)));
  });

  test('counts no box in code, in a comment or in another section', () => {
    const plan = planOf(
      ...['```', '- [ ] **9-1**: Code', '```', '<!--', '- [ ] **9-2**: Comment', '', '-->'],
      ...['1. [ ] **N-1**: [A link](https://example.com) is no platform', '## Questions', '- [ ] Yes'],
    );
    expect(plan).toMatchObject({ tasks: [{ id: 'N-1', platform: '', line: 9 }], warnings: [] });
  });

  test('keeps a nested task as a step of its parent, with a warning', () => {
    const plan = planOf(
      ...['- [ ] **1**: Parent', '  - Expected lines: 50', '  - [ ] **1a**: Step', '    - Expected lines: 5'],
      ...['- [ ] **2**: Other', '- [ ] **3**: Last', '  - Depends on: 1a'],
    );
    expect(plan.tasks).toMatchObject([{ expectedLines: 50 }, { id: '2' }, { dependsOn: ['1'] }]);
    expect(plan.warnings).toMatchObject([{ line: 4, message: expect.stringContaining('part of the task above') }]);
  });
});

describe('a warning', () => {
  test.each([
    ['- [ ] 1-2: Plain id', 'looks like a task'],
    ['- [ ] No id', 'looks like a task'],
    ['- [ ] **Bold** words', 'looks like a task'],
    ['- [] **1-2**: Empty box', 'looks like a task'],
    ['- [~] **1-2**: Other mark', 'looks like a task'],
    ['-[ ] **1-2**: No space', 'looks like a task'],
    ['- **1-2**: No box', 'looks like a task'],
    ['> - [ ] **1-2**: Quoted', 'looks like a task'],
    ['- **Protected**: db', 'belongs to no task'],
    ['```sh\n- [ ] **1-2**: Hidden', 'fence is not closed'],
    ['```sh\n- [ ] **1-2**: Hidden\n```js\n```', 'fence is not closed'],
    ['<!-- note\n- [ ] **1-2**: Hidden', 'comment is not closed'],
  ])('is given for %j', (line, message) => {
    expect(planOf('- [ ] **1-1**: Real', '', line)).toMatchObject({
      tasks: [{ id: '1-1' }],
      warnings: [{ line: 4, message: expect.stringContaining(message) }],
    });
  });

  test('is given for a task that a second-level heading cut off from the list', () => {
    const { warnings } = planOf('- [ ] **1-1**: Real', '## Phase 2', '- [ ] **2-1**: Lost');
    expect(warnings).toMatchObject([{ line: 4, fix: expect.stringContaining('## Tasks') }]);
  });
});

describe('an error', () => {
  test('for a plan without tasks shows a task line and points at near misses', () => {
    expect(problemsWith('- [] **1-1**: Almost')).toMatchObject([
      { line: 1, message: 'This plan has no tasks.', fix: expect.stringContaining('- [ ] **1-1**: Title') },
      { line: 2, message: expect.stringContaining('looks like a task') },
    ]);
  });

  test('comes with all the others', () => {
    const problems = problemsWith('- [ ] **a1**: A', '  - Protected: db (x', '- [ ] **A1**: B', '  - Depends on: 7');
    expect(problems.map(({ line, message }) => [line, message])).toEqual([
      [3, 'The brackets in this list of protected areas do not pair up.'],
      [4, 'The id A1 is already used on line 2.'],
      [5, 'There is no task 7 to depend on.'],
    ]);
  });

  test.each(['Base', '1..2', '1/2', '1.lock', '-1', '1.', '1~2', '1'.repeat(65)])('refuses the id %s', (id) => {
    expect(problemsWith(`- [ ] **${id}**: A`)).toMatchObject([{ line: 2, message: expect.stringContaining('The id') }]);
  });

  test('refuses a file that is over 5 MB, not UTF-8 or nested without end', () => {
    expect(() => read('>'.repeat(10_000))).toThrow('nested too deeply');
    expect(() => read('x'.repeat(5 * 2 ** 20 + 1))).toThrow('over 5 MB');
    expect(() => read(Buffer.from(PLAN, 'utf16le').toString())).toThrow('not UTF-8');
  });
});
