import { describe, expect, it } from 'vitest';
import { runInFreshClone } from '../../src/gate/run-gate-commands.js';
import { setupFor } from '../../src/gate/setup.js';
import { expectRows, person, task } from './scene.js';

/** `shop` has `vendor/a lib`, which has `inner`. The library's newest commit is one ahead of the link. */
const NESTED = `
(repo inner; put deep.txt deep; save)
(repo lib; put lib.txt one; put .gitignore '*.o'; git submodule -q add ../inner inner; save; put lib.txt two; save)
repo shop; put a.txt a; git submodule -q add ../lib 'vendor/a lib'; git -C 'vendor/a lib' checkout -q HEAD^
save; git submodule -q update --init --recursive
`;
const LIB = 'vendor/a lib';

describe('a submodule', () => {
  it("lies in the sandbox as git would have it, nested ones too, with its remote gone and the person's files untouched", async () => {
    const { agent, take, run, hub } = await task(`${NESTED} rm -rf ../lib ../inner; put '${LIB}/lib.txt' unsaved`);
    expect(await agent(`git submodule update --init --recursive; cat '${LIB}/lib.txt' '${LIB}/inner/deep.txt'`)).toBe(
      'one\ndeep',
    );
    expect(await agent('git status --short; git submodule status --recursive | cut -c1-41')).toBe(
      run('git submodule status --recursive | cut -c1-41'),
    );
    await agent(`put a.txt b; put '${LIB}/built.o' x`);
    expect(await take()).toMatchObject({ changes: ['M a.txt'], found: [] });
    expect(run(`cat '${LIB}/lib.txt'`)).toBe('unsaved');
    await hub.git.text(['fsck', '--strict']);
  });

  it("is there behind a gate's runner", async () => {
    const { hub, start, sandbox } = await task(NESTED);
    const base = { commit: start, branch: 'base', source: 'main' };
    const codes = [];
    await runInFreshClone(start, ['touch made'], { hub, base }, async (launch) => {
      for (const word of ['deep', 'other'])
        codes.push(
          (await sandbox.run(launch(`test -e made && git diff --quiet main && grep ${word} '${LIB}/inner/deep.txt'`)))
            .code,
        );
      return [];
    });
    expect(codes).toEqual([0, 1]);
  });

  it('makes a finding of an edit under it, round after round, until that is undone', async () => {
    const { agent, take } = await task(NESTED);
    await agent(`put a.txt b; cd '${LIB}'; put lib.txt mine; git commit -qam Mine; put new.txt x; rm inner/deep.txt`);
    const first = await take();
    expect(first).toMatchObject({ changes: ['M a.txt'], found: [`unsafe_path ${LIB}`] });
    expect(first.findings[0].evidence).toEqual([`${LIB}/inner/deep.txt (deleted)`, `${LIB}/lib.txt`, `${LIB}/new.txt`]);
    await first.rework();
    expect((await take()).findings).toEqual(first.findings);
    await agent("git submodule foreach --recursive 'git checkout . && git clean -f'");
    expect((await take()).found).toEqual([]);
  });

  it('stays an empty folder when the config does without it, and what is written there is still a finding', async () => {
    const { agent, take } = await task(NESTED, { without: ['submodules'] });
    expect(await agent(`ls -A '${LIB}'`)).toBe('');
    await agent(`put '${LIB}/x.txt' x`);
    expect(await take()).toMatchObject({ changes: [], found: [`unsafe_path ${LIB}`] });
  });

  it('moves to a commit that the checkout has, and says how to fetch one that it lacks', async () => {
    const { agent, take, run, hub, start, config } = await task(NESTED);
    const unknown = run('cd ../lib; put lib.txt three; save; git rev-parse HEAD');
    await agent(`git update-index --cacheinfo '160000,${unknown},${LIB}'`);
    const { findings } = await take();
    expect(findings).toMatchObject([{ path: LIB, weight: 'stop' }]);
    run(/`(.+)`/.exec(findings[0].message)[1]);
    const moved = await take();
    expect(moved).toMatchObject({ changes: [`M ${LIB}`], found: [] });
    const digestOf = async (commit: string) =>
      (await setupFor(hub, { ...config.sandbox, setup: ['make'] }, commit)).digest;
    expect(await digestOf(moved.commit)).not.toBe(await digestOf(start));
    await moved.rework();
    expect(await agent(`git status --short; cat '${LIB}/lib.txt'`)).toBe('three');
  });

  it('can be removed, renamed or replaced by its files', async () => {
    await expectRows(await task(NESTED), [
      ['removed', `git rm -q '${LIB}'`, ['M .gitmodules', `D ${LIB}`]],
      ['renamed', `git mv '${LIB}' lib`, ['M .gitmodules', 'A lib', `D ${LIB}`]],
      [
        'replaced',
        `git rm -q --cached '${LIB}'; rm .gitmodules; cd '${LIB}'; rm -rf .git* inner`,
        ['D .gitmodules', `D ${LIB}`, `A ${LIB}/lib.txt`],
      ],
    ]);
  });

  it.each([
    ['is not checked out', 'git submodule -q deinit --all', `${LIB} is not checked out`],
    ['has a nested one that is not', `git -C '${LIB}' submodule -q deinit --all`, `${LIB}/inner is not checked out`],
    [
      'lacks the commit',
      `git update-index --cacheinfo "160000,$(cd ../lib; put lib.txt 3; save; git rev-parse HEAD),${LIB}"; git commit -qm Move`,
      `${LIB} lacks commit`,
    ],
  ])('that %s is refused, with a command that cures it', async (_, commands, words) => {
    const { repository, config, run, send } = await person(NESTED + commands);
    const error = await repository.vet(config).catch((thrown) => thrown);
    expect(error.message).toContain(words);
    await expect(send()).rejects.toMatchObject({ message: error.message, cure: error.cure });
    run(/`(.+?)`/.exec(error.cure)[1]);
    expect(await repository.vet(config)).toEqual([]);
    await send();
  });

  it('is not asked for where git would not fetch it either', async () => {
    const { repository, config } = await person(`${NESTED}
      git submodule -q deinit --all; git config -f .gitmodules 'submodule.${LIB}.update' none
      (repo stray; put x x; save); save 2>/dev/null`);
    expect(await repository.vet(config)).toEqual([expect.stringContaining('stray is a link')]);
  });
});
