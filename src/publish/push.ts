import { ExecaError, execa } from 'execa';
import type { Point } from '../core/format/records.js';
import type { Remote } from '../git/remotes.js';
import type { Environment } from '../support/environment.js';
import { PilotError } from '../support/errors.js';

export interface Push extends Point {
  /** The remote's commit. */
  seen: string | undefined;
}

interface Deps {
  root: string;
  env: Environment;
  holdsLfs: boolean;
}

/** All or none, and only while each branch stands where it was seen. The person's hooks do not run on agents' work. */
export async function push(pushes: readonly Push[], { name }: Remote, { root, env, holdsLfs }: Deps): Promise<void> {
  if (pushes.length === 0) return;
  const git = (args: readonly string[], input = ''): Promise<unknown> =>
    execa('git', args, { cwd: root, env, extendEnv: false, input }).catch((error) => {
      if (!(error instanceof ExecaError)) throw error;
      throw new PilotError(
        `\`git ${args[0]}\` failed: ${error.stderr || error.shortMessage}`,
        'Mend that, and publish again. Nothing is opened twice.',
      );
    });
  // As the hook that is skipped would.
  const refs = pushes.map(
    ({ branch, commit }) => `refs/heads/${branch} ${commit} refs/heads/${branch} ${'0'.repeat(40)}\n`,
  );
  if (holdsLfs) await git(['lfs', 'pre-push', name], refs.join(''));
  const leases = pushes.map(({ branch, seen = '' }) => `--force-with-lease=refs/heads/${branch}:${seen}`);
  const moves = pushes.map(({ branch, commit }) => `${commit}:refs/heads/${branch}`);
  await git(['push', '--atomic', '--no-verify', '--no-follow-tags', ...leases, '--', name, ...moves]);
}
