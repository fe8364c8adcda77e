import { expect, it } from 'vitest';
import { mapChanges, readChange } from '../../src/git/diff.js';
import { person } from './scene.js';

it('reads many changes at once as it reads each alone', async () => {
  const { hub, send, run } = await person(`repo shop; put a 'one\\ntwo\\nthree'; put big small; put plan.md x; save
    put a 'one\\n2\\nthree'; put ':odd name' x; put plan.md y; save
    git commit -q --allow-empty -m Nothing
    git mv a b; put big other; save
    head -c 11000000 /dev/zero | tr '\\0' x >big; chmod +x b; save
    git rm -q b; put ${'0'.repeat(40)} x; save`);
  await send();
  const commits = run('git rev-list --reverse HEAD').split('\n');
  const ranges = [
    ...commits.slice(1).map((to, index) => ({ from: commits[index], to })),
    { from: commits[1], to: commits[1] },
  ];

  const together = await mapChanges(hub.git, ranges, ['plan.md'], (files) => files);
  const alone = await Promise.all(ranges.map(({ from, to }) => readChange(hub.git, from, to, { ignore: ['plan.md'] })));
  expect(together).toEqual(alone.map(({ files }) => files));
  expect(together.map((files) => files.length)).toEqual([2, 0, 2, 2, 2, 0]);
});
