import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { shippedPath } from '../../src/support/shipped.js';
import { project } from '../support/project.js';

const BAD = '// Go 言語\n';
const placesIn = (stdout: string) => stdout.match(/^\S.*?:\d+(?=: )/gm) ?? [];

function repository(files: Record<string, string> = {}) {
  const shop = project({ files });
  const lint = (args: string[], folder = '') =>
    execa(process.execPath, [shippedPath('dist/cli/koryluslint.js'), ...args], {
      cwd: join(shop.root, folder),
      env: shop.env,
      extendEnv: false,
      reject: false,
    });
  const commitOnBranch = (changed: Record<string, string>) => {
    shop.git('switch', '--quiet', '--create', 'work');
    shop.write(changed);
    shop.git('add', '--all');
    shop.git('commit', '--quiet', '--message', 'Work');
  };
  return { ...shop, lint, commitOnBranch };
}

describe('lint comment', () => {
  it('prints sorted violations, skips what is not the project’s own, and notes what does not parse', async () => {
    const skipped = ['node_modules', 'vendor', 'bin', 'tmp', 'static'].map((folder) => [`a/${folder}/a.ts`, BAD]);
    const files = { 'b.ts': `\n// a 例（一）\n`, 'a/z.ts': BAD, 'c.go': 'func (', ...Object.fromEntries(skipped) };
    const { stdout, stderr, exitCode } = await repository(files).pilot('lint', 'comment');
    expect(stdout).toMatch(/^a\/z\.ts:1: §3\.2: .+\nb\.ts:2: §3\.1: .+\nb\.ts:2: §3\.2: .+$/);
    expect(stderr).toMatch(/^c\.go: Skipped\. It does not parse.*\n3 violations$/);
    expect(exitCode).toBe(1);
  });

  it('keeps to committed lines with -base, whatever the names, the folder and git’s settings', async () => {
    const shop = repository({ 'src/old.ts': BAD, 'src/moved.ts': `${BAD}// moved\n` });
    shop.git('mv', 'src/moved.ts', 'src/renamed.ts');
    shop.commitOnBranch({ 'src/old.ts': `let a = 0;\n${BAD}++ a;\n// b 二\n`, 'src/新 "a".ts': BAD, 'top.ts': BAD });
    shop.write({ 'src/uncommitted.ts': BAD, '.gitattributes': '*.ts -diff\n' });
    for (const setting of ['diff.noprefix=true', 'diff.interHunkContext=9', 'color.ui=always']) {
      shop.git('config', ...setting.split('='));
    }
    const { stdout } = await shop.lint(['comment', '-base', 'main'], 'src');
    expect(placesIn(stdout)).toEqual(['old.ts:4', '新 "a".ts:1']);
  });
});

describe('lint md', () => {
  it('takes changed lines and untracked files, or committed lines, or everything, or the named files', async () => {
    const shop = repository({ 'a.md': 'a 一\n', 'vendor/v.md': 'a 一\n', '.gitignore': 'ignored.md\n' });
    shop.commitOnBranch({ 'a.md': 'a 一\nb 二\n' });
    shop.write({ 'a.md': 'a 一\nb 二\nc 三\n', 'new.md': 'a 一\n', 'ignored.md': 'a 一\n' });
    symlinkSync('a.md', join(shop.root, 'link.md'));
    const found = async (...args: string[]) => placesIn((await shop.lint(['md', ...args])).stdout);
    expect(await found()).toEqual(['a.md:3', 'new.md:1']);
    expect(await found('-base=main')).toEqual(['a.md:2', 'new.md:1']);
    expect(await found('--all')).toEqual(['a.md:1', 'a.md:2', 'a.md:3', 'ignored.md:1', 'new.md:1']);
    expect(await found('-base=nowhere', 'vendor/v.md')).toEqual(['vendor/v.md:1']);
  });

  it('shows each line, cut to 100 characters', async () => {
    const { stdout, exitCode } = await repository({ 'a.md': `  一。${'𠮷'.repeat(200)}\n` }).lint(['md', 'a.md']);
    expect(stdout.split('\n')).toEqual([expect.stringMatching(/^a\.md:1: /), `    一。${'𠮷'.repeat(98)}`]);
    expect(exitCode).toBe(1);
  });

  it('writes the whole file, and reports what is left of the changed lines where it now is', async () => {
    const shop = repository({ 'a.md': '\uFEFF一。a 二。\r\n' });
    shop.write({ 'a.md': '\uFEFF一。a 二。\r\n三。b 四。\r\n' });
    const { stdout, exitCode } = await shop.lint(['md', '--write']);
    expect(shop.read('a.md')).toBe('\uFEFF一。\r\na 二。\r\n三。\r\nb 四。\r\n');
    expect(stdout).toMatch(/^修正: a\.md\na\.md:4: §3\.2: .+\n {4}b 四。$/);
    expect(exitCode).toBe(1);
  });

  it('exits 0 when writing mends everything, and 1 for a line that it must leave', async () => {
    const shop = repository({ 'a.md': '一。二。\n', 'b.md': '一。- 二\n' });
    expect(await shop.lint(['md', '-write', 'a.md'])).toMatchObject({ stdout: '修正: a.md', exitCode: 0 });
    expect(await shop.lint(['md', '-write', 'a.md'])).toMatchObject({ stdout: '', exitCode: 0 });
    expect(await shop.lint(['md', '-write', 'b.md'])).toMatchObject({
      stdout: expect.stringContaining('reword'),
      exitCode: 1,
    });
  });

  it('does not write a file in another encoding', async () => {
    const shop = repository();
    const bytes = Buffer.concat([Buffer.from('一。二。'), Buffer.from([0x82, 0xa0])]);
    writeFileSync(join(shop.root, 'a.md'), bytes);
    const { stderr, exitCode } = await shop.lint(['md', '--write', 'a.md']);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('Save it as UTF-8')]);
    expect(readFileSync(join(shop.root, 'a.md'))).toEqual(bytes);
  });
});

it.each([
  ['', '', 2, 'Usage: koryluslint'],
  ['prose', '', 2, 'unknown command'],
  ['md -fix', '', 2, 'unknown option'],
  ['comment nowhere', '', 2, 'Could not look into'],
  ['comment -base=nowhere', '', 2, 'nothing was checked'],
  ['md -base=--stat', '', 2, 'nothing was checked'],
  ['md', '../home', 2, 'not a git repository'],
  ['comment .git/HEAD', '', 0, 'HEAD: Skipped. Only'],
  ['md nowhere.md', '', 1, 'nowhere.md: Skipped'],
  ['md .', '', 1, 'not a file'],
])('"koryluslint %s" in "%s" exits %i', async (line, folder, code, words) => {
  const { stderr, exitCode } = await repository().lint(line.split(' ').filter(Boolean), folder);
  expect([exitCode, stderr]).toEqual([code, expect.stringContaining(words)]);
});
