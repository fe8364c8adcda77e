import { execa } from 'execa';
import type { Watch } from '../config/config.js';
import { globMatcher } from '../config/patterns.js';
import { digest } from '../support/digest.js';
import type { Environment } from '../support/environment.js';

/** Each entry's type, mode, link target and content, by `NAME: PATH`. */
export type Fingerprint = Record<string, string>;

export class UnreadableWatch extends Error {}

const TIME_LIMIT = 600_000;
const PATHS_SHOWN = 20;

/** Prints pairs of a description and a path, each pair ended by NUL. Links are not followed. */
const LIST = String.raw`
find "$1" -printf '%y %m %l\0%p\0' &&
find "$1" -type f -exec sha256sum -z {} + | sed -z 's/  /\x00/'`;

/** Looks at the paths outside the clone that a runner exposes. */
export async function takeFingerprint(watches: readonly Watch[], cwd: string, env: Environment): Promise<Fingerprint> {
  const fingerprint: Fingerprint = {};
  for (const { name, path, runner, exclude, projectPath } of watches) {
    const [program = 'sh', ...args] = [...(runner ?? []), 'sh', '-c', LIST, 'sh', path];
    const options = { cwd, env, extendEnv: false, reject: false, timeout: TIME_LIMIT, stdin: 'ignore' } as const;
    const { failed, stdout, stderr, shortMessage } = await execa(program, args, options);
    if (failed) throw new UnreadableWatch(`The watch ${name} cannot read ${path}: ${stderr || shortMessage}`);
    const isExcluded = globMatcher(exclude);
    for (const [, description, found = ''] of stdout.matchAll(/([^\0]*)\0([^\0]*)\0/g)) {
      const inside = found.slice(path.length + 1);
      if (inside !== '' && isExcluded(inside)) continue;
      const key = `${name}: ${projectPath ?? path}${found.slice(path.length)}`;
      fingerprint[key] = digest([fingerprint[key], description]);
    }
  }
  return fingerprint;
}

/** Null when the two are the same. */
export function describeDifferences(before: Fingerprint, after: Fingerprint): string | null {
  const changed = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
  const more = changed.length > PATHS_SHOWN ? [`and ${changed.length - PATHS_SHOWN} more`] : [];
  return changed.length === 0 ? null : ['These changed:', ...changed.slice(0, PATHS_SHOWN), ...more].join('\n');
}
