import { expect, it } from 'vitest';
import { FORMATS } from '../../../src/gate/ledger/formats.js';
import { idOf } from '../../../src/gate/ledger/ledger.js';

it.each([
  ['tap', '1..4\nok 1 - adds\nnot ok 2 breaks\nok 3 - waits # SKIP\nnot ok 4 - later # TODO\n', ['adds', '!breaks']],
  ['tap', 'ok 1 file was copied\n', []],
  [
    'xml',
    '<testsuites><testsuite><testcase classname="A" name="a &lt; b"><system-out>\u001b[0m</system-out></testcase><testcase name="breaks"><error/></testcase><testcase name="waits"><skipped/></testcase></testsuite></testsuites>',
    ['A: a < b', '!breaks'],
  ],
  ['xml', '<project><testcase name="not a report"/></project>', []],
  [
    'go',
    'pay\npay.test\n--- PASS: TestA (0.00s)\n    --- FAIL: TestB/row (0.01s)\n--- SKIP: TestC (0.00s)\n',
    ['pay: TestA', '!pay: TestB/row'],
  ],
  [
    'libtest',
    '.\nshop-0123456789abcdef\ntest a ... ok\ntest b ... its own words\nFAILED\ntest c ... ignored\n\nfailures:\n\nfailures:\n    b\n',
    ['shop: a', '!shop: b'],
  ],
  ['jest', '{ "testResults": [', []],
  ['lines', '{"suite":"","name":"adds","passed":true}\n{"suite":', ['adds']],
])('reads %s: %j', (format, text, expected) => {
  expect(FORMATS[format](text).map((test) => `${test.passed ? '' : '!'}${idOf(test)}`)).toEqual(expected);
});
