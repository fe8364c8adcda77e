import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { applyEdits } from '../../src/config/edit.js';

const addHost = { add: ['b'], to: ['sandbox', 'hosts'] };
const setVariable = { set: ['sandbox', 'env', 'A'], to: 'x"\n' };

test.each([
  ['a list on one line', addHost, '[sandbox]\nhosts = ["a"] # ] mine\n', '[sandbox]\nhosts = ["a", "b"] # ] mine\n'],
  ['an empty list', addHost, '[sandbox]\nhosts = []', '[sandbox]\nhosts = ["b"]'],
  [
    'a long list with no last comma',
    addHost,
    '[sandbox]\nhosts = [\n\t"a" # why, oh why\n]\n',
    '[sandbox]\nhosts = [\n\t"a", # why, oh why\n\t"b",\n]\n',
  ],
  [
    'the start of a long list',
    { ...addHost, atStart: true },
    '[sandbox]\nhosts = [ # all\n  # first\n  "a",\n]\n',
    '[sandbox]\nhosts = [ # all\n  "b",\n  # first\n  "a",\n]\n',
  ],
  [
    'a file from Windows',
    addHost,
    '\uFEFF[sandbox]\r\nx = 1 # é\r\n\r\n# next\r\n[gate]\r\n',
    '\uFEFF[sandbox]\r\nx = 1 # é\r\nhosts = ["b"]\r\n\r\n# next\r\n[gate]\r\n',
  ],
  ['dotted keys', addHost, 'sandbox.x = 1\n[gate]\n', 'sandbox.x = 1\nsandbox.hosts = ["b"]\n[gate]\n'],
  ['an inline table', addHost, 'sandbox = { x = 1 }\n', 'sandbox = { x = 1, hosts = ["b"] }\n'],
  ['no such table', addHost, '[sandbox.env]\n# end\n', '[sandbox.env]\n# end\n\n[sandbox]\nhosts = ["b"]\n'],
  ['a table of its own', setVariable, '[sandbox]\n[sandbox.env]\n', '[sandbox]\n[sandbox.env]\nA = "x\\"\\n"\n'],
  ['a table that is not there', setVariable, '[sandbox]\n', '[sandbox]\nenv.A = "x\\"\\n"\n'],
  ['an item', { remove: ['list', 0] }, 'list = ["a", "b"]\n', 'list = ["b"]\n'],
  ['the last item', { remove: ['list', 1] }, 'list = ["a", "b"] # c\n', 'list = ["a"] # c\n'],
  ['an item on its own line', { remove: ['list', 0] }, 'list = [\n  {a = 1},\n  2,\n]\n', 'list = [\n  2,\n]\n'],
  ['a key that is not there', { remove: ['b'] }, 'a = 1\n', 'a = 1\n'],
  [
    'one of several tables, with its own',
    { remove: ['s', 0] },
    '# one\n[[s]]\nn = 1 # two\n[s.env]\nA = """\nx"""\n[[s]]\nn = 2\n',
    '# one\n # two\n[[s]]\nn = 2\n',
  ],
])('an edit keeps all else: %s', (_, edit, before, after) => {
  expect(applyEdits(before, [edit])).toBe(after);
  expect(() => parse(after.replace('\uFEFF', ''))).not.toThrow();
});
