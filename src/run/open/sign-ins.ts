import { isSignedIn, notSignedIn } from '../../agents/sign-in.js';
import type { Config, RoleConfig } from '../../config/config.js';
import { projectOf } from '../../config/read.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { withLock } from '../../support/lock.js';
import type { Machine } from '../context.js';
import { signInLock } from '../workspace/sandboxes.js';

/** Throws unless each role that works on a sign-in has one, so that a reviewer's is not missed an hour from now. */
export async function requireSignIns(
  roles: readonly RoleConfig[],
  config: Config,
  runtime: Runtime,
  { repository, dataDir }: Pick<Machine, 'repository' | 'dataDir'>,
): Promise<void> {
  const missing: RoleConfig[] = [];
  for (const role of roles.filter(({ auth, runner }) => auth === 'login' && runner === null)) {
    const look = async (): Promise<boolean> => {
      const key = { project: projectOf(config, repository.root), plan: '-sign-in', lane: 0, role: role.signIn };
      const spec = { key, signIn: role.signIn, withoutServices: true };
      const sandbox = await runtime.openFresh({ ...spec, onConnection: (connection) => connection.destroy() });
      return isSignedIn(sandbox, role).finally(() => sandbox.close());
    };
    // One that another run is working with is there.
    if (!(await withLock(signInLock(dataDir, role.signIn), look, () => true))) missing.push(role);
  }
  if (missing.length > 0) throw notSignedIn(missing);
}
