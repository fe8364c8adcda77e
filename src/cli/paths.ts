import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { JOURNAL, planNameOf, RUNS_DIR, runDir } from '../store/places.js';

/** A path as the person typed it, made relative to the repository, whose own path git gives without links. */
export function inRepository(root: string, typed: string): string {
  const path = resolve(typed);
  const folder = existsSync(dirname(path)) ? realpathSync(dirname(path)) : dirname(path);
  return relative(root, join(folder, basename(path)));
}

/** A path of the repository as the person would type it from where they are. */
export function fromHere(root: string, path: string): string {
  const near = relative(process.cwd(), join(root, path));
  return relative(root, process.cwd()).startsWith('..') ? join(root, path) : near.replace(/^-/, './-');
}

/** The folder of the named plan's run, or else of the one that moved last. */
export function runDirOf(root: string, plan: string | undefined): string | undefined {
  if (plan !== undefined) return join(root, runDir(planNameOf(inRepository(root, plan))));
  const runs = join(root, RUNS_DIR);
  const dirs = existsSync(runs) ? readdirSync(runs).map((name) => join(runs, name)) : [];
  const changedAt = (dir: string): number => statSync(join(dir, JOURNAL)).mtimeMs;
  return dirs.filter((dir) => existsSync(join(dir, JOURNAL))).sort((a, b) => changedAt(b) - changedAt(a))[0];
}
