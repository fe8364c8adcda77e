import fc from 'fast-check';
import { expect, test } from 'vitest';
import { setTicks, withoutTicks } from '../../src/plan/tick.js';

const PLAN = '## Tasks\n- [ ] **1-1**: A\n  - [ ] Step\n- [X] **1-2**: B\n';

test('ticking changes exactly the boxes meant, however the plan is written', () => {
  const task = fc.record({
    bullet: fc.constantFrom('-', '*', '+', '1.'),
    mark: fc.constantFrom(' ', 'x', 'X'),
    title: fc.constantFrom('Plain', '[ ] 絵 🎨', '`- [x]`'),
    after: fc.constantFrom(
      '',
      '    - [ ] Step\n',
      '\n```\n- [ ] **ID**: Code\n```\n',
      '<!--\n- [x] **ID**: Old\n-->\n',
    ),
    chosen: fc.boolean(),
  });
  const start = fc.constantFrom('', '\uFEFF', '---\na: b\n---\n', '- [ ] **1-0**: Outside\n\n');
  const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
  const property = fc.property(fc.array(task), start, lineEnd, fc.boolean(), (tasks, top, end, ticked) => {
    const write = (markOf) => {
      const items = tasks.map((t, i) =>
        `${t.bullet} [${markOf(t)}] **ID**: ${t.title}\n${t.after}`.replaceAll('ID', `1-${i}`),
      );
      return `${top}## Tasks\n${items.join('')}`.replaceAll('\n', end);
    };
    const tickedMark = (t) => (t.mark === 'X' ? 'X' : 'x');
    const before = write((t) => t.mark);
    const after = write((t) => (t.chosen ? (ticked ? tickedMark(t) : ' ') : t.mark));
    const ids = tasks.flatMap((t, i) => (t.chosen ? `1-${i}` : []));
    expect(setTicks(before, ids, ticked)).toBe(after);
    expect(setTicks(after, ids, ticked)).toBe(after);
    expect(withoutTicks(after)).toBe(withoutTicks(before));
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});

test('an id that is not in the plan is ignored', () => {
  expect(setTicks(PLAN, ['9-9'], true)).toBe(PLAN);
});

test('a plan with errors can still be ticked', () => {
  const broken = '## Tasks\n- [ ] **1**: A\n  - Depends on: 9\n';
  expect(setTicks(broken, ['1'], true)).toBe(broken.replace('[ ]', '[x]'));
});

test('a full-width box keeps its brackets', () => {
  expect(setTicks('## タスクリスト\n- ［　］ **１－１**：A', ['1-1'], true)).toContain('- ［x］ **１－１**');
});

test('versions compare equal despite ticks, a BOM and line ends, and unequal after any other edit', () => {
  const saved = `\uFEFF${PLAN.replace('[X]', '[ ]').replaceAll('\n', '\r\n')}`;
  expect(withoutTicks(saved)).toBe(withoutTicks(PLAN));
  expect(withoutTicks(PLAN.replace('[ ] Step', '[x] Step'))).not.toBe(withoutTicks(PLAN));
  expect(withoutTicks(PLAN.replace(': B', ': C'))).not.toBe(withoutTicks(PLAN));
});
