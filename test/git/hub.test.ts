import { expect, test } from 'vitest';
import { person } from './scene.js';

const ODD_PATH = 'a "b"\\\n日本語/plan.md';

test.each([
  ['nothing', []],
  ['a change to a program', [{ path: 'bin/tool', content: 'data 3\ndone\n' }]],
  ['a new file with an odd name', [{ path: ODD_PATH, content: Buffer.from([0, 255, 10]) }]],
  ['a file where a folder was, and the reverse', ['bin', 'plan.md/inner'].map((path) => ({ path, content: '' }))],
  ['the removal of every file', ['bin/tool', 'plan.md', 'absent'].map((path) => ({ path, content: null }))],
])('a commit under a ref lays %s as an overlay does', async (_, files) => {
  const { hub, send } = await person('repo shop; put bin/tool x; chmod +x bin/tool; put plan.md y; save');
  const parent = await send();
  const given = await hub.treeOf(parent);
  const { commit, tree } = await hub.commitUnder('refs/pilot/pins/a', { tree: given, files, parent, message: 'Wörk' });
  expect(tree).toBe(await hub.overlay(given, files));
  expect(await hub.git.text(['log', '-1', '--format=%H %T %P %an %s', 'refs/pilot/pins/a'])).toBe(
    `${commit} ${tree} ${parent} pilot Wörk`,
  );
  await hub.git.text(['fsck', '--strict']);
});

test('a commit under a ref takes a tree that has no file', async () => {
  const { hub, send } = await person('repo shop; put plan.md y; save');
  const [parent, tree] = [await send(), await hub.git.text(['mktree'], { input: '' })];
  expect((await hub.commitUnder('refs/pilot/pins/a', { tree, files: [], parent, message: 'Work' })).tree).toBe(tree);
});
