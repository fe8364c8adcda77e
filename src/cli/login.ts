import { signIn } from '../agents/sign-in.js';
import { Broker } from '../broker/broker.js';
import type { Config, RoleConfig } from '../config/config.js';
import { CONFIG_FILE, projectOf, readConfig } from '../config/read.js';
import { signInLock } from '../engine/sandboxes.js';
import { roleNamed } from '../engine/scenes.js';
import { Repository } from '../hub/repository.js';
import { tryLock } from '../state/lock.js';
import { PilotError } from '../support/errors.js';
import { oneLine } from '../support/text.js';
import { inRepository } from './locate.js';
import { createRuntime, dataDir } from './machine.js';
import { withProgress } from './run.js';

export async function login(name: string, options: { config?: string }): Promise<number> {
  const { root } = await Repository.around(process.cwd());
  const { config } = await readConfig(
    root,
    options.config === undefined ? CONFIG_FILE : inRepository(root, options.config),
  );
  const role = roleThatSignsIn(config, name);
  const lock = await tryLock(signInLock(dataDir(), name));
  if (lock === null) {
    throw new PilotError(`A run is using the sign-in of ${name}.`, 'Wait for its step to end, or end that run.');
  }
  const runtime = await withProgress((progress) => createRuntime(config, root, progress));
  const broker = new Broker({
    allowHosts: config.sandbox.allowHosts,
    onRefused({ host }): void {
      process.stderr.write(`pilot refused a connection to ${oneLine(host)} (sandbox.allow_hosts).\r\n`);
    },
  });
  const sandbox = await runtime.openFresh({
    key: { project: projectOf(config, root), plan: '-sign-in', lane: 0, role: name },
    signIn: name,
    onConnection: (connection) => broker.accept(connection),
  });
  try {
    await signIn({ sandbox, broker, role, terminal: process });
  } finally {
    await sandbox.close();
    broker.close();
    await lock.release();
  }
  process.stdout.write(`${name} is signed in, for every project in which a role has that name.\n`);
  return 0;
}

function roleThatSignsIn(config: Config, name: string): RoleConfig {
  const role = roleNamed(name, config);
  if (role.runner !== null) {
    throw new PilotError(`${name} runs behind a runner, which brings its own sign-in.`, `Sign ${role.tool} in there.`);
  }
  if (role.auth !== 'login') {
    throw new PilotError(
      `${name} has auth = "${role.auth}", which takes its credential from your environment.`,
      `To use a sign-in instead, set roles.${name}.auth to "login".`,
    );
  }
  return role;
}
