import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { expectClearError } from '../support/newcomer.js';
import { exits, project } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';

itInSoak(
  'works in a shallow clone with a submodule and Git LFS, after the one command that run and doctor both name',
  async () => {
    const shop = project({
      config: { gate: { commands: ['grep dark theme/name && grep logo logo.psd'] } },
      turns: [{ step: 'implement', shell: 'cat theme/name >> logo.psd' }],
    });
    const copy = join(shop.dir, 'copy');
    const sh = (commands: string, cwd: string) =>
      execaSync('sh', ['-ec', commands], { cwd, env: shop.env, extendEnv: false }).stdout;
    sh(
      `git config --global protocol.file.allow always; git lfs install --skip-repo
    git init -q ../theme; (cd ../theme; echo dark >name; git add .; git commit -qm Theme)
    git submodule -q add "${shop.dir}/theme"; git lfs track '*.psd'; echo logo >logo.psd; git add .; git commit -qm Art
    git clone -q --depth=1 "file://$PWD" ../copy`,
      shop.root,
    );
    const run = () => shop.start(['run', 'plan.md', '--script', shop.script], copy);
    const cure = 'git submodule update --init --recursive';
    expectClearError(await run(), 'theme is not checked out', cure);
    expect((await shop.start(['doctor'], copy)).all).toContain(cure);

    sh(cure, copy);
    await exits(0, run());
    expect(sh('git diff --name-only main plan-1-1; git switch -q plan-1-1; cat logo.psd; git status -s', copy)).toBe(
      'logo.psd\nplan.md\nlogo\ndark',
    );
  },
);

itInSoak('stops for what a commit would leave out, and keeps a huge file out of the repository', async () => {
  const shop = project({
    files: { '.gitignore': 'lib/\n' },
    turns: [
      {
        step: 'implement',
        shell: `mkdir -p web/lib; echo x > web/lib/x.js; echo "import './lib/x.js';" > web/app.js; head -c 11000000 /dev/zero > dump`,
      },
    ],
  });
  const { all } = await shop.run();
  const [stop] = (await shop.status()).stops;
  expect(stop.findings.map(({ check, path }) => `${check} ${path}`)).toEqual([
    'unsafe_path dump',
    'ignored_file web/lib/x.js',
  ]);
  expect(all).toContain('plan-1-1-wip leaves out 1 file');
  expect(shop.git('diff', '--name-only', 'main', 'plan-1-1-wip')).toBe('web/app.js');
  expect(shop.git('cat-file', '--batch-all-objects', '--batch-check')).not.toContain(' 11000000');
});

itInSoak('works from a subfolder of a linked worktree with Japanese paths, for someone who signs commits', async () => {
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
