import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readHidden } from '../../src/gate/hidden.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

function read(from: string, to: string | null = null) {
  const home = scratchDir();
  writeFiles(home, { 'shop/test/a.js': '', 'kept/test/b.js': '', 'kept/node_modules/c.js': '' });
  mkdirSync(join(home, 'empty'));
  return readHidden([{ from, to }], join(home, 'shop'), home);
}

it.each([
  ['../kept', null, 'test/b.js'],
  ['~/kept/test', 'spec', 'spec/b.js'],
  ['../kept/test/b.js', null, 'b.js'],
  ['../kept/test/b.js', 'test/hidden.js', 'test/hidden.js'],
  ['../kept/test/b.js', 'test', 'test/b.js'],
])('lays %s, to %s, at %s', async (from, to, path) => {
  expect((await read(from, to)).map((file) => file.path)).toEqual([path]);
});

it.each([
  ['test', 'is in the repository'],
  ['../gone', 'there is nothing there'],
  ['../empty', 'holds no file'],
])('refuses %s', (from, message) => expect(read(from)).rejects.toThrow(message));
