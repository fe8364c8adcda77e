import { posix } from 'node:path';
import type { RoleConfig } from '../config/config.js';
import type { Broker } from '../sandbox/broker/broker.js';
import { programOf } from '../sandbox/packages.js';
import type { Sandbox, Terminal } from '../sandbox/sandbox.js';
import { PilotError } from '../support/errors.js';
import { hostsOfVendor } from './access.js';
import type { SignIn } from './adapter.js';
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
  const dialogue = signInOf(role);
  const argv = [programOf(role), ...dialogue.args];
  const hosts = [...hostsOfVendor(role), ...(dialogue.hosts ?? [])];
  const commandLine = argv.join(' ');
  if (sandbox.kind === 'runner') {
    throw new PilotError(
      `The role ${role.name} runs behind a runner, whose sign-in pilot leaves alone.`,
      `Run \`${commandLine}\` through that runner yourself.`,
    );
  }
  const env = await environmentFor(sandbox, role);
  // Said first, since only the browser shows that refusal, while the CLI goes on waiting.
  if (dialogue.precondition !== undefined) terminal.stderr.write(`${dialogue.precondition}.\n`);
  const { revoke } = broker.grant({ hosts });
  const { code } = await sandbox.interact({ argv, env }, terminal).finally(revoke);
  // Some CLIs exit 0 from their menu, whatever was done there.
  if (code !== 0 || (dialogue.status === undefined && !(await isSignedIn(sandbox, role)))) {
    const cure = dialogue.precondition ?? `Check that this machine can reach ${hosts.join(', ')}`;
    throw new PilotError(
      `The role ${role.name} was not signed in: \`${commandLine}\` exited with code ${code}.`,
      `${cure}, then run \`pilot login ${role.name}\` again.`,
    );
  }
}

const STATUS_TIME_LIMIT = 60_000;

/** Asks the CLI whether it holds a sign-in. Whether the vendor still accepts that shows only in a model call. */
export async function isSignedIn(sandbox: Sandbox, role: RoleConfig): Promise<boolean> {
  const { credentialFile, signedInSign = '.' } = adapters[role.tool].home;
  const status = adapters[role.tool].signIn?.status;
  // Where a runner's owner keeps that file is not known.
  if (status === undefined && sandbox.kind === 'runner') return true;
  const file = posix.join(sandbox.paths.agentHome, credentialFile);
  const argv = status === undefined ? ['grep', '-qs', signedInSign, file] : [programOf(role), ...status];
  const env = await environmentFor(sandbox, role);
  const { code } = await sandbox.run({ argv, env, signal: AbortSignal.timeout(STATUS_TIME_LIMIT) });
  return code === 0;
}

function signInOf({ tool, name }: RoleConfig): SignIn {
  const dialogue = adapters[tool].signIn;
  if (dialogue !== null) return dialogue;
  throw new PilotError(`pilot cannot sign in the agent of ${name}.`, `Set roles.${name}.auth to "api-key".`);
}

async function environmentFor(sandbox: Sandbox, role: RoleConfig): Promise<Record<string, string>> {
  const { env, home } = signInOf(role);
  return { ...env, ...(await resetAgentHome(sandbox, adapters[role.tool].home, home)) };
}

export function notSignedIn(roles: readonly RoleConfig[]): PilotError {
  const names = [...new Set(roles.map(({ signIn: name }) => name))];
  return new PilotError(
    `${names.join(' and ')} ${names.length === 1 ? 'is' : 'are'} not signed in.`,
    `Run \`${names.map((name) => `pilot login ${name}`).join(' && ')}\`, or give a role auth = "api-key".`,
  );
}
