import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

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
