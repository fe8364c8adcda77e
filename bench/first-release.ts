import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { shippedPath } from '../src/support/shipped.js';
import { cacheHome } from '../test/support/test-machine.js';

const COMMIT = 'e4b1cb2';

/** The folder of release 0.1.0, built from this repository's history the first time. Its command is `dist/cli/main.js`. */
export async function firstRelease() {
  const dir = join(cacheHome, `release-${COMMIT}`);
  if (existsSync(dir)) return dir;
  const unfinished = `${dir}.unfinished`;
  rmSync(unfinished, { recursive: true, force: true });
  mkdirSync(unfinished, { recursive: true });
  await execa('git', ['archive', COMMIT], { cwd: shippedPath('.') }).pipe('tar', ['-xC', unfinished]);
  await execa('make', ['build'], { cwd: unfinished });
  renameSync(unfinished, dir);
  return dir;
}
