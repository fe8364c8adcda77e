import { expect, it } from 'vitest';
import { checkHistory } from '../../src/gate/check-history.js';
import { person, task } from './scene.js';

const cloned = (flags: string) => `
(repo origin; for n in 1 2 3; do put src/a.txt $n; put docs/b.txt $n; save; done)
git clone -q ${flags} "file://$PWD/origin" shop
`;
const MISSING = 'git rev-list --objects --missing=print main | grep -c "^?" || true';

it.each([
  ['shallow', '--depth=2', '2'],
  ['blobless', '--filter=blob:none', '1'],
  ['treeless', '--filter=tree:0', '1'],
])('works in a %s clone, there and back, and fetches nothing', async (_, flags, commits) => {
  const { agent, take, deliver, run, repository, config, hub, send } = await task(cloned(flags));
  const missing = run(MISSING);
  expect(await repository.vet(config)).toEqual([]);
  expect(await agent('git log -p >/dev/null; git rev-list --count HEAD; put src/a.txt 4')).toBe(commits);
  await (await take()).rework();
  await deliver();
  expect(run('git show done:src/a.txt')).toBe('4');
  expect(run(MISSING)).toBe(missing);
  expect(missing === '0').toBe(!flags.includes('filter'));

  run('git switch -q done; put c.txt c; save');
  expect(await hub.resolve(`${await send()}^`)).toBe(run('git rev-parse HEAD^'));
  run('git switch -q main; (cd ../origin; for n in 5 6; do put docs/b.txt $n; save; done); git pull -q');
  expect(String(await hub.read(await send(), 'docs/b.txt'))).toBe('6\n');
});

it('replays no history that a partial clone lacks', async () => {
  const { repository } = await person(cloned('--filter=blob:none'));
  await expect(checkHistory(repository.offline, 5, null)).rejects.toMatchObject({
    cure: expect.stringContaining('git fetch --refetch --no-filter'),
  });
});

it('refuses a partial clone that lacks files of the base itself, with a command that cures it', async () => {
  const { repository, config, run, send } = await person(cloned('--filter=blob:none --sparse'));
  const missing = run(MISSING);
  const error = await repository.vet(config).catch((thrown) => thrown);
  expect(error.message).toContain('partial clone');
  expect(run(MISSING)).toBe(missing);
  run(/`(.+?)`/.exec(error.cure)[1]);
  expect(await repository.vet(config)).toEqual([]);
  await send();
});
