import type { RoleConfig } from '../config/config.js';
import type { Broker } from '../sandbox/broker/broker.js';
import type { Sandbox, Terminal } from '../sandbox/sandbox.js';
import { PilotError } from '../support/errors.js';
import { adapters } from './adapters.js';
import { resetAgentHome } from './agent-home.js';

interface SignInOptions {
  sandbox: Sandbox;
  broker: Broker;
  role: RoleConfig;
  terminal: Terminal;
}

/** Lets the person sign the role's CLI in, by that CLI's own dialogue. pilot never sees the credential. */
export async function signIn({ sandbox, broker, role, terminal }: SignInOptions): Promise<void> {
  const { home, vendorHosts, signIn: dialogue } = adapters[role.tool];
  const commandLine = dialogue.argv.join(' ');
  if (sandbox.kind === 'runner') {
    throw new PilotError(
      `The role ${role.name} runs behind a runner, whose sign-in pilot leaves alone.`,
      `Run \`${commandLine}\` through that runner yourself.`,
    );
  }
  const env = { ...dialogue.env, ...(await resetAgentHome(sandbox, home)) };
  // Said first, since only the browser shows that refusal, while the CLI goes on waiting.
  if (dialogue.precondition !== undefined) terminal.stderr.write(`${dialogue.precondition}.\n`);
  const { revoke } = broker.grant({ hosts: vendorHosts });
  const { code } = await sandbox.interact({ argv: dialogue.argv, env }, terminal).finally(revoke);
  if (code !== 0) {
    const cure = dialogue.precondition ?? `Check that this machine can reach ${vendorHosts.join(', ')}`;
    throw new PilotError(
      `The role ${role.name} was not signed in: \`${commandLine}\` exited with code ${code}.`,
      `${cure}, then run \`pilot login ${role.name}\` again.`,
    );
  }
}

const STATUS_TIME_LIMIT = 60_000;

/** Asks the CLI whether it holds a sign-in. Whether the vendor still accepts that shows only in a model call. */
export async function isSignedIn(sandbox: Sandbox, role: RoleConfig): Promise<boolean> {
  const { home, signIn: dialogue } = adapters[role.tool];
  const env = { ...dialogue.env, ...(await resetAgentHome(sandbox, home)) };
  const { code } = await sandbox.run({ argv: dialogue.status, env, signal: AbortSignal.timeout(STATUS_TIME_LIMIT) });
  return code === 0;
}

export function notSignedIn(roles: readonly RoleConfig[]): PilotError {
  const names = [...new Set(roles.map(({ signIn: name }) => name))];
  return new PilotError(
    `${names.join(' and ')} ${names.length === 1 ? 'is' : 'are'} not signed in.`,
    `Run \`${names.map((name) => `pilot login ${name}`).join(' && ')}\`, or give a role auth = "api-key".`,
  );
}
