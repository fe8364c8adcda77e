import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { stringify } from 'smol-toml';
import { expect, it } from 'vitest';
import { exits, newUser, WRITE_NOTE } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';

// Each folder is a night as one journal format stored it: reworked, reviewed, sent back with an NG, and then stopped.
// A released one is never edited.
const FORMATS = join(import.meta.dirname, 'formats');

it.each(readdirSync(FORMATS))('opens a run of format %s, and finishes it', async (format) => {
  const stored = (name: string) => join(FORMATS, format, name);
  const user = newUser();
  const [root, hub] = [join(user.dir, 'shop'), join(user.dataDir, 'shop/hub.git')];
  for (const [dir, history, flags] of [
    [root, 'repository.export', []],
    [hub, 'hub.export', ['--bare']],
  ] as const) {
    mkdirSync(dir, { recursive: true });
    user.git(dir, 'init', '--quiet', '--initial-branch=main', ...flags);
    execaSync('git', ['fast-import', '--quiet'], {
      cwd: dir,
      env: user.env,
      extendEnv: false,
      inputFile: stored(history),
    });
  }
  user.git(root, 'reset', '--quiet', '--hard');
  cpSync(stored('files'), root, { recursive: true });
  const status = async () => JSON.parse((await user.start(['status', '--json'], root)).stdout);
  expect(await status()).toMatchObject(JSON.parse(readFileSync(stored('status.json'), 'utf8')));

  writeFiles(user.dir, { 'script.toml': stringify({ turn: [WRITE_NOTE] }) });
  await exits(0, user.start(['run', '--script', '../script.toml'], root));
  expect(user.git(root, 'ls-tree', '--name-only', 'plan-fb1-1')).toMatch(/1-1.txt.+1-2.txt.+fb1-1.txt/s);
  expect(readFileSync((await status()).report, 'utf8')).toMatch(/report 2.+NG last time.+The ink is green/s);
});
