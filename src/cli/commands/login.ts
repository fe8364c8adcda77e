import { signIn } from '../../agents/sign-in.js';
import type { Config, RoleConfig } from '../../config/config.js';
import { roleNamed } from '../../run/roles.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { PilotError } from '../../support/errors.js';
import { thisConfig } from '../locate.js';
import { createRuntime } from '../machine.js';
import { withSignInSandbox } from '../sign-in-sandbox.js';
import { withProgress } from '../views/progress.js';

export async function login(name: string, options: { config?: string }): Promise<number> {
  const { root, config } = await thisConfig(options.config);
  const role = roleThatSignsIn(config, name);
  const runtime = (): Promise<Runtime> => withProgress((progress) => createRuntime(config, root, progress));
  await withSignInSandbox({ role, config, root, runtime }, (opened) => signIn({ ...opened, role, terminal: process }));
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
