import { execa } from 'execa';
import { orElse } from '../support/debug.js';
import { PilotError } from '../support/errors.js';

/** Git in the person's checkout, with their settings and hooks, as if they had typed it. */
export async function git(dir: string, ...args: string[]): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa('git', ['-C', dir, '--no-optional-locks', ...args], {
    reject: false,
    stdin: 'ignore',
  });
  if (!failed) return stdout;
  throw new GitFailed(`git ${args[0]} failed in ${dir}: ${stderr || shortMessage}`, 'Mend that and try again.');
}

export class GitFailed extends PilotError {}

export function gitSucceeds(dir: string, ...args: string[]): Promise<boolean> {
  return git(dir, ...args).then(
    () => true,
    () => false,
  );
}

export function topLevelOf(dir: string): Promise<string | null> {
  return git(dir, 'rev-parse', '--show-toplevel').catch(orElse(null));
}

export function hasBranch(repo: string, branch: string): Promise<boolean> {
  return gitSucceeds(repo, 'show-ref', '--verify', '--quiet', head(branch));
}

/** A branch's full name, which no tag or file can be mistaken for. */
export function head(branch: string): string {
  return `refs/heads/${branch}`;
}
