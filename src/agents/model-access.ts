import { randomBytes } from 'node:crypto';
import type { RoleConfig } from '../config/config.js';
import type { Grant } from '../sandbox/broker/broker.js';
import { keySwap } from '../sandbox/broker/key-swap.js';
import { PilotError } from '../support/errors.js';
import type { Credential } from './access.js';
import type { ModelAccess } from './adapter.js';
import { adapters } from './adapters.js';

/** One attempt's way to its model: what the CLI is told, and what the broker must let through. */
export function modelAccess(
  role: RoleConfig,
  credential: Credential,
  gateway: string | null,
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
  return { access: { kind: credential.kind, gateway, placeholder }, grant: { model: { placeholder, route } } };
}
