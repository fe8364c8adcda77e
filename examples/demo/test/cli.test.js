import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const cli = fileURLToPath(new URL('../src/cli.js', import.meta.url));
const splitbill = (...args) => spawnSync(process.execPath, [cli, ...args], { encoding: 'utf8' });

test('a bill is split evenly, and the first person pays the odd cent', () => {
  assert.equal(splitbill('100', 'ana', 'ben', 'cho').stdout, 'ana 33.34\nben 33.33\ncho 33.33\n');
});

test('a bad amount prints the usage and fails', () => {
  const { status, stderr } = splitbill('lots', 'ana');
  assert.equal(status, 1);
  assert.match(stderr, /Usage:/);
});
