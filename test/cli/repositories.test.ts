import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { expectClearError, verdicts } from '../support/newcomer.js';
import { exits, project } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';

it.each([
  ['a shallow clone', '--depth=1', 'git fetch --unshallow'],
  ['a partial clone', '--filter=blob:none', 'git fetch --refetch --no-filter'],
])('refuses %s at the start, with a cure that works', async (_, flag, cure) => {
  const shop = project();
  shop.write({ 'README.md': 'Changed' });
  shop.git('commit', '--quiet', '--all', '--message', 'Change it');
  shop.git('config', 'uploadpack.allowFilter', 'true');
  const copy = join(shop.dir, 'copy');
  shop.git('clone', '--quiet', flag, `file://${shop.root}`, copy);
  expectClearError(await shop.start(['run', 'plan.md', '--script', shop.script], copy), cure);

  execaSync('sh', ['-c', cure], { cwd: copy, env: shop.env, extendEnv: false });
  writeFiles(copy, { 'koryluspilot.toml': shop.read('koryluspilot.toml').replace('"host"', '"docker"') });
  expect(verdicts(await shop.start(['doctor', '--json'], copy))[0]).toBe('ok git');
});

it('refuses submodules and Git LFS until the config does without them, and then leaves them as they are', async () => {
  const pointer = `version https://lfs.test/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 9\n`;
  const shop = project({ files: { 'art/.gitattributes': '*.psd filter=lfs -text\n', 'art/logo.psd': pointer } });
  shop.git('update-index', '--add', '--cacheinfo', `160000,${'b'.repeat(40)},themes/dark`);
  shop.git('commit', '--quiet', '--message', 'Add a theme');
  expectClearError(await shop.run(), 'themes/dark', 'Git LFS', 'without = ["submodules","lfs"]');

  shop.setConfig({ sandbox: { without: ['submodules', 'lfs'] } });
  await exits(0, shop.run());
  expect(shop.git('diff', '--name-only', 'main', 'plan-1-1')).toBe('1-1.txt\nplan.md');
});

it('works from a subfolder of a linked worktree with Japanese paths, for someone who signs commits', async () => {
  const shop = project({
    turns: [{ step: 'implement', shell: 'echo 済 > "資料/新しい メモ.txt"' }],
    files: { '資料/a': '' },
  });
  const linked = join(shop.dir, '作業 場');
  shop.git('worktree', 'add', '--quiet', '-b', '機能', linked);
  shop.git('config', 'commit.gpgsign', 'true');
  writeFiles(linked, { '資料/計画 1.md': shop.read('plan.md') });

  const output = await exits(0, shop.start(['run', '計画 1.md', '--script', shop.script], join(linked, '資料')));

  expect(output).toContain("pilot's are unsigned");
  expect(shop.git('show', '計画-1-1-1:資料/新しい メモ.txt')).toBe('済');
  expect(shop.git('status', '--porcelain')).toBe('');
});
