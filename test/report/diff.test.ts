import { expect, it } from 'vitest';
import { diffOf } from '../../src/report/diff.js';
import { finding } from '../core/values.js';

/** Each changed line is given as its number. */
function fileOf(before: string, after: string, changed: number[], { mode = '100644', path = 'a.txt' } = {}) {
  const version = (text: string, mode: string) => ({ mode, id: text, path, size: text.length, text });
  const lines = (text: string) => changed.map((number) => ({ number, text: text.split('\n')[number - 1] }));
  return {
    path,
    oldPath: path,
    before: version(before, '100644'),
    after: version(after, mode),
    removed: lines(before),
    added: lines(after),
  };
}

const shown = (file, { kind = 'impl', budget = 100, findings = [] } = {}) => {
  const [diff] = diffOf([file], { kindOf: () => kind }, budget, findings);
  return { ...diff, rows: diff.hunks.flat().map(({ sign, tokens }) => sign + tokens.map(({ text }) => text).join('')) };
};

it('shows a change of mode', () => {
  expect(shown(fileOf('a\n', 'a\n', [], { mode: '100755' })).notes).toEqual([
    expect.stringContaining('now executable'),
  ]);
});

it('shows a change of line ends', () => {
  expect(shown(fileOf('a\n', 'a\r\n', [1]))).toMatchObject({
    rows: ['-a', '+a␍'],
    notes: ['Its line ends were LF, and are now CRLF.'],
  });
  expect(shown(fileOf('a\r\n', 'b\r\n', [1]))).toMatchObject({ rows: ['-a', '+b'], notes: [] });
  expect(shown(fileOf('a\n', 'a', [1])).notes).toEqual(['Its last line has lost its line end.']);
});

it('shows a change far along a line', () => {
  const { rows, isCut } = shown(fileOf(`${'x'.repeat(900)}old\n`, `${'x'.repeat(900)}new\n`, [1]));
  expect([rows, isCut]).toEqual([[`-…${'x'.repeat(80)}old`, `+…${'x'.repeat(80)}new`], true]);
});

it('shows what a finding names, though it is generated or the budget is spent', () => {
  const lock = fileOf('v1\n', 'v2\n', [1], { path: 'lock' });
  const findings = [{ ...finding('f'), path: 'other', evidence: ['lock: changed, +1 -1'] }];
  expect(shown(lock, { kind: 'generated' }).rows).toEqual([]);
  expect(shown(lock, { kind: 'generated', budget: 0, findings }).rows).toEqual(['-v1', '+v2']);
});

it("shows a finding's line in a file with too many changes", () => {
  const numbers = Array.from({ length: 1000 }, (_, index) => 2 * index + 1);
  const text = (word: string) => numbers.map((number) => `${word} ${number}\nsame\n`).join('');
  const findings = [{ ...finding('f'), path: 'a.txt', line: 1801 }];
  expect(shown(fileOf(text('old'), text('new'), numbers), { findings }).rows).toContain('+new 1801');
});
