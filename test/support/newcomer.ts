import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parseConfig } from '../../src/config/parse.js';
import { newUser } from './project.js';
import { writeFiles } from './scratch.js';

/** Someone's repository that has never met pilot. */
export function existingRepository(files: Record<string, string>, user = newUser()) {
  const root = join(user.dir, '私の shop');
  const git = (...args: string[]) => user.git(root, ...args);
  const read = (path: string) => readFileSync(join(root, path), 'utf8');
  mkdirSync(root, { recursive: true });
  git('init', '--quiet', '--initial-branch=main');
  writeFiles(root, files);
  git('add', '--all');
  git('commit', '--quiet', '--allow-empty', '--message', 'Begin');
  return {
    ...user,
    root,
    git,
    read,
    write: (more: Record<string, string>) => writeFiles(root, more),
    pilot: (...args: string[]) => user.start(args, root),
    config: () => parseConfig(read('koryluspilot.toml'), 'koryluspilot.toml'),
  };
}

export function expectClearError({ exitCode, all }: { exitCode?: number; all?: string }, ...phrases: string[]) {
  expect(exitCode, all).toBe(1);
  for (const phrase of phrases) expect(all).toContain(phrase);
  expect(all).not.toMatch(/^\s+at |unforeseen/m);
}

/** The checks of `doctor --json`, as `status name`. */
export function verdicts({ stdout }: { stdout: string }): string[] {
  return JSON.parse(stdout).checks.map(({ status, name }) => `${status} ${name}`);
}
