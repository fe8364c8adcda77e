import { randomBytes } from 'node:crypto';
import type { RoleConfig } from '../config/config.js';
import { TOOLS } from '../config/tools.js';
import type { Grant } from '../sandbox/broker/broker.js';
import { keySwap } from '../sandbox/broker/key-swap.js';
import type { ModelRoute, ReplyListener } from '../sandbox/broker/model-route.js';
import type { Environment } from '../support/environment.js';
import { PilotError } from '../support/errors.js';
import type { ModelAccess } from './adapter.js';
import { adapters } from './adapters.js';

export type Credential =
  | { kind: 'login' }
  | { kind: 'token'; token: string }
  | { kind: 'api-key'; key: string }
  | { kind: 'runner' }
  | { kind: 'scripted'; route: ModelRoute };

/** Billing follows the role's `auth` alone: a key that happens to be in `env` is never picked up. */
export function credentialFor(role: RoleConfig, env: Environment): Credential {
  if (role.runner !== null) return { kind: 'runner' };
  const { variables } = TOOLS[role.tool];
  switch (role.auth) {
    case 'login':
      return { kind: 'login' };
    case 'api-key':
      return { kind: 'api-key', key: secretIn(role.apiKeyEnv ?? variables.key, role, env) };
    case 'token':
      if (variables.token === null) {
        throw new PilotError(
          `The role ${role.name} has auth = "token", but ${role.tool} takes no token.`,
          `Set roles.${role.name}.auth to "login" or "api-key".`,
        );
      }
      return { kind: 'token', token: secretIn(role.apiKeyEnv ?? variables.token, role, env) };
  }
}

/** One attempt's way to its model: what the CLI is told, and what the broker must let through. */
export function modelAccess(
  role: RoleConfig,
  credential: Credential,
  gateway: string | null,
  onReply?: ReplyListener,
): { access: ModelAccess; grant: Grant } {
  const { vendorHosts, api } = adapters[role.tool];
  if (credential.kind === 'runner') return { access: { kind: 'own' }, grant: {} };
  if (credential.kind === 'login') return { access: { kind: 'own' }, grant: { hosts: vendorHosts } };
  if (credential.kind === 'token') return { access: credential, grant: { hosts: vendorHosts } };
  if (gateway === null) {
    throw new PilotError(
      `The role ${role.name} has no way to pilot's broker, which its model calls must go through.`,
      `Remove roles.${role.name}.runner, so that the role runs in a sandbox of pilot's.`,
    );
  }
  const placeholder = `pilot-placeholder-${randomBytes(24).toString('hex')}`;
  const route =
    credential.kind === 'scripted'
      ? credential.route
      : keySwap({ ...api, baseUrl: role.baseUrl ?? api.baseUrl }, credential.key);
  return { access: { kind: credential.kind, gateway, placeholder }, grant: { model: { placeholder, route, onReply } } };
}

/** Every host that serves a model: all the vendors', and the roles' own. */
export function modelHosts(roles: RoleConfig[]): string[] {
  const vendors = Object.values(adapters).flatMap((adapter) => adapter.vendorHosts);
  const gateways = roles.flatMap(({ baseUrl }) => (baseUrl === null ? [] : new URL(baseUrl).host));
  return [...new Set([...vendors, ...gateways])];
}

function secretIn(variable: string, role: RoleConfig, env: Environment): string {
  const secret = env[variable]?.trim() ?? '';
  const wanted = role.auth === 'token' ? 'the token that `claude setup-token` prints' : 'your API key';
  if (secret === '') {
    throw new PilotError(
      `The role ${role.name} has auth = "${role.auth}", but ${variable} is not set.`,
      `Set ${variable} to ${wanted}, or name another variable in roles.${role.name}.api_key_env.`,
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
