import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Repository } from '../../src/git/repository.js';
import { person } from './scene.js';

test.each([
  ['is new', '', true],
  ['is ignored', 'put .gitignore docs/', false],
  ["is in the person's global ignore file", 'put ../home/.config/git/ignore "own*"', false],
  ['holds a tracked file', 'put "docs/own [1]/note" x; save', false],
  ['lies behind a link', 'mkdir ../elsewhere; ln -s ../elsewhere docs', false],
])("whether a folder of pilot's that %s gets an ignore file", async (_, script, expected) => {
  const { repository } = await person(`repo shop; put a x; save; ${script}`);
  await repository.makeOwnFolder('docs/own [1]');
  expect(existsSync(join(repository.root, 'docs/own [1]/.gitignore'))).toBe(expected);
});

test('a linked worktree is asked about its own files', async () => {
  const script = 'repo shop; put a x; put "b*" x; put bc x; save; git worktree add -q ../other; put a y; cd ../other';
  const { dir, env } = await person(`${script}; put bc y; put new y`);
  const other = await Repository.around(join(dir, 'other'), env);
  expect(await other.uncommittedPaths()).toEqual(['bc']);
  expect(await Promise.all(['a', 'b*', 'bc', 'new'].map((path) => other.isClean(path)))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});
