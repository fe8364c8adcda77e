import { spawnSync } from 'node:child_process';
import type { Checkout } from '../store/places.js';
import { swallow } from '../support/debug.js';

// For commands that are done sooner than a git client would load.

export function thisCheckout(): Checkout | null {
  const [root, gitDir] = gitLines('rev-parse', '--show-toplevel', '--absolute-git-dir');
  return root && gitDir ? { root, gitDir } : null;
}

/** The lines that git prints. It is called directly, since a client library takes longer to load than to ask. */
export function gitLines(...args: string[]): string[] {
  const { stdout, stderr, status, error } = spawnSync('git', args, {
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status !== 0) swallow(error ?? new Error(`git ${args.join(' ')}: ${stderr}`));
  return stdout?.split('\n') ?? [];
}
