import type { Broker } from '../broker/broker.js';
import type { RoleConfig } from '../config/config.js';
import type { Sandbox, Terminal } from '../sandbox/sandbox.js';
import { PilotError } from '../support/errors.js';
import { adapters } from './adapters.js';
import { resetAgentHome } from './agent-home.js';

export interface SignInOptions {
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
  const { revoke } = broker.grant({ hosts: vendorHosts });
  const { code } = await sandbox.interact({ argv: dialogue.argv, env }, terminal).finally(revoke);
  if (code !== 0) {
    throw new PilotError(
      `The role ${role.name} was not signed in: \`${commandLine}\` exited with code ${code}.`,
      `Check that this machine can reach ${vendorHosts.join(', ')}, then run \`pilot login ${role.name}\` again.`,
    );
  }
}
