import { execa } from 'execa';
import { PilotError } from '../support/errors.js';

/** Git in the person's checkout, with their settings and hooks, as if they had typed it. */
export async function git(dir: string, ...args: string[]): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await call(dir, args);
  if (!failed) return stdout;
  throw new GitFailed(`git ${args[0]} failed in ${dir}: ${stderr || shortMessage}`, 'Mend that and try again.');
}

export class GitFailed extends PilotError {}

export async function gitAgrees(dir: string, ...args: string[]): Promise<boolean> {
  return !(await call(dir, args)).failed;
}

export async function topLevelOf(dir: string): Promise<string | null> {
  const { failed, stdout } = await call(dir, ['rev-parse', '--show-toplevel']);
  return failed ? null : stdout;
}

export function hasBranch(repo: string, branch: string): Promise<boolean> {
  return gitAgrees(repo, 'show-ref', '--verify', '--quiet', head(branch));
}

/** Empty when HEAD is detached. */
export function currentBranch(repo: string): Promise<string> {
  return git(repo, 'branch', '--show-current');
}

/** A branch's full name, which no tag or file can be mistaken for. */
export function head(branch: string): string {
  return `refs/heads/${branch}`;
}

function call(
  dir: string,
  args: readonly string[],
): Promise<{ failed: boolean; stdout: string; stderr: string; shortMessage?: string }> {
  return execa('git', ['-C', dir, '--no-optional-locks', ...args], { reject: false, stdin: 'ignore' });
}
