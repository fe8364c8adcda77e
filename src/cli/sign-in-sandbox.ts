import { join } from 'node:path';
import { modelHosts } from '../agents/access.js';
import type { Config, RoleConfig } from '../config/config.js';
import { projectOf } from '../config/read.js';
import { signInLock } from '../run/workspace/sandboxes.js';
import type { SandboxWithBroker } from '../run/workspace/with-broker.js';
import { Broker } from '../sandbox/broker/broker.js';
import { uplinkOf } from '../sandbox/broker/uplink.js';
import { openRunnerSandbox } from '../sandbox/runner/sandbox.js';
import type { Runtime } from '../sandbox/sandbox.js';
import { PilotError } from '../support/errors.js';
import { tryLock } from '../support/lock.js';
import { oneLine } from '../support/text.js';
import { dataDir } from './data-dir.js';

export class SignInBusy extends PilotError {}

export interface SignInRequest {
  role: RoleConfig;
  config: Config;
  root: string;
  runtime(): Promise<Runtime>;
}

/** A throwaway sandbox with the role's sign-in, for commands that belong to no plan. */
export async function withSignInSandbox<T>(
  { role, config, root, runtime }: SignInRequest,
  use: (opened: SandboxWithBroker) => Promise<T>,
): Promise<T> {
  const { signIn: name, runner } = role;
  const uplink = runner === null ? uplinkOf(process.env, config.sandbox.caFile, root) : undefined;
  const lock = await tryLock(runner === null ? signInLock(dataDir(), name) : join(root, 'runners', name));
  if (lock === null) {
    throw new SignInBusy(`A run is using the sign-in of ${name}.`, 'Wait for its step to end, or end that run.');
  }
  const broker = new Broker({
    allowHosts: config.sandbox.allowHosts,
    uplink,
    onRefused({ host }): void {
      // The vendor is open only while the person signs in, and a CLI that is asked for its status may call it too.
      if (modelHosts([role]).includes(host)) return;
      process.stderr.write(`pilot refused a connection to ${oneLine(host)} (sandbox.allow_hosts).\r\n`);
    },
  });
  try {
    const key = { project: projectOf(config, root), plan: '-sign-in', lane: 0, role: name };
    const sandbox =
      runner === null
        ? await (await runtime()).openFresh({
            key,
            signIn: name,
            withoutServices: true,
            onConnection: (each) => broker.accept(each),
          })
        : await openRunnerSandbox({ prefix: runner, repoRoot: root, env: process.env, cloneDir: null });
    return await use({ sandbox, broker }).finally(() => sandbox.close());
  } finally {
    broker.close();
    await lock.release();
  }
}
