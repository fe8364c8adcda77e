import type { RoleConfig } from '../config/config.js';
import { TOOLS } from '../config/tools.js';
import type { ModelRoute } from '../sandbox/broker/model-route.js';
import type { Environment } from '../support/environment.js';
import { PilotError } from '../support/errors.js';
import { CommandKeys } from './cloud/credential-command.js';

export type Credential =
  | { kind: 'login' | 'runner' | 'none' }
  | { kind: 'token'; token: string }
  | { kind: 'api-key'; key: string }
  | { kind: 'command'; keys: CommandKeys }
  | { kind: 'scripted'; route: ModelRoute };

const BEDROCK_KEY = 'AWS_BEARER_TOKEN_BEDROCK';

/** Billing follows the role's `auth` alone: a key that happens to be in `env` is never picked up. */
export function credentialFor(role: RoleConfig, env: Environment): Credential {
  const { name, auth, apiKeyEnv } = role;
  if (role.runner !== null) return { kind: 'runner' };
  if (auth === 'login' || auth === 'none') return { kind: auth };
  if (role.credentialCommand !== null) return { kind: 'command', keys: new CommandKeys(role, env) };
  const { variables } = TOOLS[role.tool];
  const usual = { token: variables.token, 'api-key': variables.key, bedrock: BEDROCK_KEY, vertex: null }[auth];
  const secret = secretIn(apiKeyEnv ?? usual ?? '', env, {
    needer: `The role ${name} has auth = "${auth}"`,
    wanted: auth === 'token' ? 'your token' : 'your API key',
    key: `roles.${name}.api_key_env`,
  });
  return auth === 'token' ? { kind: 'token', token: secret } : { kind: 'api-key', key: secret };
}

/** The same, with its command tried, so that a lapsed session shows while the person is still there. */
export async function readyCredential(role: RoleConfig, env: Environment): Promise<Credential> {
  const credential = credentialFor(role, env);
  if (credential.kind === 'command') await credential.keys.current();
  return credential;
}

export function secretsIn(credential: Credential): string[] {
  if (credential.kind === 'command') return [...credential.keys.secrets];
  return 'key' in credential ? [credential.key] : 'token' in credential ? [credential.token] : [];
}

export function secretIn(
  variable: string,
  env: Environment,
  { needer, wanted, key }: { needer: string; wanted: string; key: string },
): string {
  const secret = env[variable]?.trim() ?? '';
  if (secret === '') {
    throw new PilotError(
      `${needer}, but ${variable} is not set.`,
      `Set ${variable} to ${wanted}, or name another variable in ${key}.`,
    );
  }
  if (!/^[!-~]+$/.test(secret)) {
    throw new PilotError(
      `${variable} holds a space, a line break or a character outside ASCII.`,
      `Set it to ${wanted} and nothing else.`,
    );
  }
  return secret;
}
