import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { failuresIn } from '../../src/support/failures.js';

const found = (...lines: string[]) => failuresIn(Readable.from([lines.join('\n')]));

it.each([
  ['TAP', 'ok 1 - handles an error', ['not ok 5 - adds', '  expected: 3']],
  ['node:test', '✔ handles an error (1ms)', ['✖ adds (2ms)', '  expected: 3']],
  ['Jest', '  ✓ handles an error', ['  ● cart › adds', '    expected: 3']],
  ['Mocha', '  ✔ handles an error', ['  1) cart adds:', '    expected: 3']],
  ['pytest', 'test_a.py::test_error PASSED', ['_____ test_adds _____', 'E   expected: 3']],
  ['go test', '--- PASS: TestError (0.00s)', ['    cart_test.go:9: expected: 3', '--- FAIL: TestAdds (0.00s)']],
  ['cargo test', 'test handles_error ... ok', ['---- adds stdout ----', 'expected: 3']],
  ['Maven', 'ok', ['[ERROR] adds(CartTest) <<< FAILURE!', 'expected: 3']],
  ['tsc', 'ok', ['src/a.ts(1,1): error TS2322: No.', '  expected: 3']],
])('finds the one failure among the passing tests of %s', async (_, passing, failure) => {
  const text = await found(...Array(4).fill(passing), ...failure, ...Array(900).fill(passing));
  expect(text).toBe(['[line 5]', ...failure].join('\n'));
});

it('puts a sure failure before any amount of noise, and keeps to its size', async () => {
  const text = await found(
    ...Array(2000).fill('log: caught an error'),
    'ok 1',
    '\u001b[31mnot ok 2\u001b[0m',
    'x'.repeat(1e6),
  );
  expect([text.slice(0, 20), Math.ceil(text.length / 100)]).toEqual(['[line 2002]\nnot ok 2', 80]);
});

it('finds nothing in a log that tells of no failure', async () => {
  expect(await found('Building', 'Killed')).toBe('');
});
