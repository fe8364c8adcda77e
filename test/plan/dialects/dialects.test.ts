import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { describe, expect, it } from 'vitest';
import { parseInPieces } from '../../../src/plan/markdown-pieces.js';
import { parsePlan } from '../../../src/plan/parse.js';
import { withPhase } from '../../../src/plan/phase.js';
import { requirementsIn, withRequirements } from '../../../src/plan/requirements.js';
import { setTicks, withoutTicks } from '../../../src/plan/tick.js';
import { SAMPLES } from '../samples.js';

const read = (dialect: keyof typeof SAMPLES) => parsePlan(SAMPLES[dialect].text, SAMPLES[dialect].path);
const boxes = (count: number, text = (n: number) => `Item ${n}`) =>
  Array.from({ length: count }, (_, i) => `- [ ] 1.${i + 1} ${text(i + 1)}\n`).join('');
const sizes = (text: string, grouping?) => parsePlan(text, 'tasks.md', grouping).tasks.map(({ items }) => items.length);

describe.each(Object.entries(SAMPLES))('%s', (dialect, { path, text, items, tasks }) => {
  const shapeOf = (typed: string, file = path) => {
    const plan = parsePlan(typed, file);
    return [plan.dialect, plan.items.map(({ id }) => id), plan.tasks.map(({ id }) => id), plan.warnings];
  };

  it.each([
    ['as it is', text],
    ['with a BOM and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['with * bullets and full-width brackets', text.replace(/^( *)- \[ \]/gm, '$1* ［ ］')],
    ['under front matter', path.endsWith('.json') ? text : `---\ntitle: Notes\n---\n${text}`],
  ])('is read %s', (_, typed) => {
    expect(shapeOf(typed)).toEqual([dialect, items, tasks, []]);
  });

  it('is recognised away from its folder', () => {
    expect(shapeOf(text, 'plan.txt')[0]).toBe(dialect);
  });

  it('takes a feedback phase once, and keeps its other bytes', () => {
    const task = { title: 'Mend it', platform: '', details: [], protected_areas: [], expected_lines: null, items: [1] };
    const add = (plan: Buffer) => withPhase(plan, { round: 1, version: 1, tasks: [task] }, dialect);
    const before = text.replaceAll('\n', '\r\n');
    const after = add(Buffer.from(before)).toString();
    expect(shapeOf(after)).toEqual([dialect, [...items, 'fb1-1'], [...tasks, 'fb1-1'], []]);
    expect(add(Buffer.from(after)).toString()).toBe(after);
    const same = [...before].findIndex((character, index) => after[index] !== character);
    expect(same === -1 || after.endsWith(before.slice(same))).toBe(true);
  });
});

it('ticks exactly the boxes meant, in any dialect', () => {
  const forms = {
    openspec: (n) => `1.${n} Same`,
    speckit: (n) => `T00${n % 3} Same`,
    kiro: (n) => `${n}. Same\n  - _Requirements: 1.1_`,
    checklist: () => 'Same',
  };
  const line = fc.record({
    mark: fc.constantFrom(' ', 'x', 'X', '~'),
    bullet: fc.constantFrom('-', '*', '+'),
    isMeant: fc.boolean(),
  });
  const property = fc.property(
    fc.constantFrom(...Object.keys(forms)),
    fc.array(line, { minLength: 1 }),
    fc.constantFrom('\n', '\r\n'),
    (dialect, lines, end) => {
      const write = (markOf) =>
        `## 1. Work\n\n\`\`\`\n- [ ] quoted\n\`\`\`\n\n${lines.map((each, n) => `${each.bullet} [${markOf(each)}] ${forms[dialect](n + 1)} [ ]\n`).join('')}`.replaceAll(
          '\n',
          end,
        );
      const before = write(({ mark }) => mark);
      const plan = parsePlan(before, 'plan.md');
      const keys = plan.items.filter((_, index) => lines[index].isMeant).map(({ key }) => key);
      const after = setTicks(before, keys, true, { dialect: plan.dialect });
      expect(plan.dialect).toBe(dialect);
      expect(after).toBe(write(({ mark, isMeant }) => (isMeant && mark !== 'X' ? 'x' : mark)));
      expect(withoutTicks(after, plan.dialect)).toBe(withoutTicks(before, plan.dialect));
    },
  );
  fc.assert(property, { seed: 7, numRuns: 150 });
});

it("ticks a Kiro parent with its last child, and leaves a person's item open", () => {
  const keys = read('kiro').tasks[0].items;
  const tick = (except: string[]) =>
    setTicks(SAMPLES.kiro.text, keys, true, { dialect: 'kiro', except }).match(/\[.\]/g)?.join('');
  expect([tick([]), tick(['1.2']), tick(['Test the store by hand'])]).toEqual([
    '[x][x][x][ ]',
    '[-][x][ ][ ]',
    '[-][x][ ][ ]',
  ]);
});

it('reads commands, files and criteria where a dialect has them', () => {
  expect(read('superpowers').tasks[0]).toMatchObject({
    verify: ['test -e 1.txt'],
    files: ['src/store.js'],
    criteria: ['Store notes', 'Write the store'],
  });
  expect(read('ralphex').tasks[1]).toMatchObject({
    verify: ['test -e README.md'],
    criteria: ['List notes', 'write the list'],
  });
  expect(read('speckit').tasks[0]).toMatchObject({ files: ['src/store.js'], criteria: ['T002 Add src/store.js'] });
  expect(read('ospec').tasks[1]).toMatchObject({ dependsOn: ['store'], criteria: ['List notes', 'Newest first'] });
});

describe('grouping', () => {
  it('cuts a long section evenly, and follows the settings', () => {
    const text = `## 1. Work\n${boxes(12)}`;
    expect(sizes(text)).toEqual([6, 6]);
    expect(sizes(text, { group: 'auto', maxItems: 4 })).toEqual([4, 4, 4]);
    expect(sizes(`## 1. Work\n${boxes(2)}`, { group: 'item', maxItems: 4 })).toEqual([1, 1]);
    expect(sizes(SAMPLES.checklist.text, { group: 'section', maxItems: 4 })).toEqual([2]);
  });

  it('never parts a failing test from what makes it pass', () => {
    expect(sizes(`## 1. Work\n${boxes(12, (n) => (n === 6 ? 'Write a failing test for tags' : 'Work'))}`)).toEqual([
      7, 5,
    ]);
    expect(sizes('- [ ] Write failing tests\n- [ ] Make them pass\n- [ ] Other\n')).toEqual([2, 1]);
    expect(sizes('## 1. Red\n- [ ] 1.1 Add a failing test\n## 2. Green\n- [ ] 2.1 Mend\n')).toEqual([2]);
    const story =
      '## Phase 3: Story\n### Tests for User Story 1\n- [ ] T001 Contract\n### Implementation\n- [ ] T002 Model\n- [ ] T003 Route\n';
    expect(sizes(story, { group: 'item', maxItems: 1 })).toEqual([3]);
  });

  it('orders tasks by parallel marks, waves and fields', () => {
    const order = (text: string) =>
      parsePlan(text, 'tasks.md', { group: 'item', maxItems: 1 }).tasks.map(({ dependsOn }) => dependsOn.join());
    expect(order('- [ ] T001 a\n- [ ] T002 [P] b\n- [ ] T003 [P] c\n- [ ] T004 d\n')).toEqual([
      '',
      'T001',
      'T001',
      'T002,T003',
    ]);
    expect(
      order(
        '- [ ] 1. a\n- [ ] 1.1 b\n- [ ] 1.2 c\n- [ ] 2. d\n```json\n{"waves":[{"tasks":["1.1","1.2"]},{"tasks":["2"]}]}\n```\n',
      ),
    ).toEqual(['', '', '1.1,1.2']);
    expect(order('- [ ] a\n- [ ] b\n  - **Depends on**: none\n')).toEqual(['', '']);
    expect(() => order('- [ ] T001 a\n  - Depends on: T002\n- [ ] T002 b\n')).toThrow('wait for each other');
    expect(() => order('- [ ] T001 a\n  - Depends on: T009\n')).toThrow('no task T009');
  });
});

it('gives a task the requirements that it cites, and the last task the rest', () => {
  const text = '### Requirement 1\n\n#### Acceptance Criteria\n\n1. It SHALL list\n2. It SHALL store\n';
  const [first, last] = withRequirements(read('kiro').tasks, requirementsIn([{ path: 'requirements.md', text }]));
  expect(first.criteria.at(-1)).toContain('Requirement 1.2: It SHALL store');
  expect(last.criteria).toEqual(['2 List notes', 'Requirement 1.1: It SHALL list']);
});

it.each([
  ['a malformed box', '- [ ] One\n- [] Two\n', 'looks like an item'],
  ['an open fence', '- [ ] One\n\n```\n- [ ] Two\n', 'not closed'],
  ['a repeated id', '- [ ] T001 One\n- [ ] T001 Two\n', 'also used on line 1'],
  ['a misspelt field', '## Tasks\n\n- [ ] **1**: One\n  - **Verfy**: `make`\n', '"Verfy" is not read as a field'],
  ['a misspelt heading', '### Task 1: One\n- [ ] a\n### Taks 2: Two\n- b\n', 'looks like a task'],
  ['a bare validation command', '## Validation Commands\n- make\n### Task 1: One\n- [ ] a\n', 'does not run'],
  ['a bare Run line', '### Task 1: One\n- [ ] **Step 1: Try**\n\nRun: make\nExpected: PASS\n', 'does not run'],
  ['an unknown item', '- [ ] T001 One\n- [ ] T002 Two (depends on T099)\n', 'no item T099'],
  ['optional items', '- [ ] One\n## Optional\n- [ ] Two\n', 'are not run'],
])('warns of %s', (_, text, message) => {
  expect(parsePlan(text, 'plan.md').warnings).toMatchObject([{ message: expect.stringContaining(message) }]);
});

it('reads a long text in pieces as it would whole', () => {
  const text =
    `## Part\n\n${'Words. '.repeat(900)}\n\n\`\`\`sh\n${'# a comment\n- [ ] quoted\n'.repeat(400)}\`\`\`\n\n`.repeat(4);
  expect(parseInPieces(text).children).toEqual(fromMarkdown(text).children);
});

it('takes no validation command from the tasks that follow them', () => {
  const text = '## Validation Commands\n- `make`\n### Task 1: One\n- [ ] delete `old.txt`\n\n```\nrm old.txt\n```\n';
  expect(parsePlan(text, 'plan.md').tasks.map(({ verify }) => verify)).toEqual([['make']]);
});
