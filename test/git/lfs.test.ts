import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { push } from '../../src/publish/push.js';
import { TOKEN } from '../gate/repository.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { person, task } from './scene.js';

const TRACK = "put .gitattributes '*.psd filter=lfs -text'";
const ART = `${TRACK}; put 'art/the logo.psd' logo; put art/icon.psd icon; save`;

/** Variables under which git-lfs does not run, as in most images. */
function withoutGitLfs() {
  const dir = scratchDir();
  writeFiles(dir, { 'git-lfs': '#!/bin/sh\nexit 127\n' });
  chmodSync(join(dir, 'git-lfs'), 0o755);
  return { PATH: `${dir}:${process.env.PATH}`, GIT_CONFIG_NOSYSTEM: '1' };
}

describe('a file in Git LFS', () => {
  it.each([
    ['with', () => ({})],
    ['without', withoutGitLfs],
  ])('has its content in a sandbox %s git-lfs, and is no change there, in a submodule too', async (_, env) => {
    const script = `(repo kit; ${ART}); repo shop; git submodule -q add "file://$PWD/../kit" kit; ${ART}`;
    const { agent, take } = await task(script, { env: env() });
    await agent(
      'for dir in . kit; do (cd $dir; put art/icon.psd spoilt; git checkout -q art; touch -d tomorrow art/*); done',
    );
    expect(await agent('git status --short; cat art/* kit/art/*')).toBe('icon\nlogo\nicon\nlogo');
    expect(await take()).toMatchObject({ changes: [], found: [] });
  });

  it("reaches the person's repository when it is changed, new or moved, however large", async () => {
    const { agent, take, deliver, run } = await task(`repo shop; ${ART}`, { env: withoutGitLfs() });
    await agent("put art/icon.psd better; mv 'art/the logo.psd' moved.psd; head -c 11000000 /dev/zero >big.psd");
    const taken = await take();
    expect(taken).toMatchObject({
      changes: ['M art/icon.psd', 'D art/the logo.psd', 'A big.psd', 'A moved.psd'],
      found: [],
    });
    expect(await taken.read('art/icon.psd')).toBe(`${run('echo better | git lfs pointer --file=/dev/stdin')}\n`);
    await taken.rework();
    expect(await agent('cat art/icon.psd')).toBe('better');
    await deliver();
    expect(run('git switch -q done; git lfs fsck >&2; git status -s; cat art/icon.psd moved.psd; wc -c <big.psd')).toBe(
      'better\nlogo\n11000000',
    );
  });

  it('is uploaded for publishing', async () => {
    const { agent, take, deliver, run, repository, env } = await task(
      `(repo origin; ${ART}); git clone -q "file://$PWD/origin" shop`,
    );
    await agent('put new.psd new');
    const { commit } = await take();
    await deliver();
    await push([{ branch: 'done', commit, seen: undefined }], await repository.remotes.followedBy('main'), {
      root: repository.root,
      env,
      holdsLfs: true,
    });
    expect(run('cd ../origin; git switch -q done; cat new.psd')).toBe('new');
  });

  it('does not hide a secret from the checks', async () => {
    const { agent, take } = await task('repo shop; put a.txt a; save');
    await agent(`put .gitattributes 'keys.js filter=lfs'; put keys.js 'const key = "${TOKEN}";'`);
    const { found, read } = await take();
    expect(await read('keys.js')).toContain('oid sha256:');
    expect(found).toEqual(['secret keys.js']);
  });

  it('becomes an ordinary file when the task takes it out of LFS, after a setup that pulls it', async () => {
    const { agent, take, setUp } = await task(`repo shop; ${ART}`);
    await setUp('git lfs install --local; git lfs pull');
    await agent("put .gitattributes 'icon.psd filter=lfs -text'");
    const { changes, read } = await take();
    expect(changes).toEqual(['M .gitattributes', 'M art/the logo.psd']);
    expect(await read('art/the logo.psd')).toBe('logo\n');
  });

  it('stays a pointer when the config does without it', async () => {
    const { agent, take } = await task(`repo shop; ${ART}`, { without: ['lfs'] });
    expect(await agent('cat art/icon.psd')).toContain('oid sha256:');
    expect((await take()).changes).toEqual([]);
  });

  it('that the checkout lacks is refused, with a command that cures it', async () => {
    const { repository, config, run, send } = await person(
      `(repo origin; ${ART}); GIT_LFS_SKIP_SMUDGE=1 git clone -q "file://$PWD/origin" shop
      git -C shop config lfs.fetchexclude art`,
    );
    const error = await repository.vet(config).catch((thrown) => thrown);
    expect(error.message).toBe('Your checkout lacks 2 files of Git LFS, such as art/icon.psd.');
    await expect(send()).rejects.toMatchObject({ message: error.message, cure: error.cure });
    run(/`(.+?)`/.exec(error.cure)[1]);
    await send();
  });
});
