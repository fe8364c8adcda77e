import type { RoleConfig } from '../config/config.js';
import type { Grant } from '../sandbox/broker/broker.js';
import { keySwap, type Upstream } from '../sandbox/broker/key-swap.js';
import { keyIn, NO_KEY } from '../sandbox/broker/keys.js';
import { newPlaceholder, type ReplyListener } from '../sandbox/broker/model-route.js';
import { PilotError } from '../support/errors.js';
import type { ModelAccess } from './adapter.js';
import { adapters } from './adapters.js';
import { isCloud, upstreamOf } from './cloud/clouds.js';
import type { Credential } from './credentials.js';

/** One attempt's way to its model: what the CLI is told, and what the broker must let through. */
export function modelAccess(
  role: RoleConfig,
  credential: Credential,
  gateway: string | null,
  onReply?: ReplyListener,
  placeholder = newPlaceholder(),
): { access: ModelAccess; grant: Grant } {
  const { api } = adapters[role.tool];
  if (credential.kind === 'runner') return { access: { kind: 'own' }, grant: {} };
  if (credential.kind === 'login') return { access: { kind: 'own' }, grant: { hosts: hostsOfVendor(role) } };
  if (credential.kind === 'token') return { access: credential, grant: { hosts: hostsOfVendor(role) } };
  if (gateway === null) {
    throw new PilotError(
      `The role ${role.name} has no way to pilot's broker, which its model calls must go through.`,
      `Remove roles.${role.name}.runner, so that the role runs in a sandbox of pilot's.`,
    );
  }
  const header = isCloud(role.auth) ? 'authorization' : api.keyHeader;
  const key = 'key' in credential ? keyIn(header, credential.key) : NO_KEY;
  const route =
    'route' in credential ? credential.route : keySwap(serverOf(role), 'keys' in credential ? credential.keys : key);
  return {
    access: brokeredAccess(role, credential.kind, gateway, placeholder),
    grant: { gateway, endpoint: { placeholder, route, onReply } },
  };
}

/** What a CLI is told when its model calls go through the broker. */
export function brokeredAccess(
  { auth }: RoleConfig,
  credential: Credential['kind'],
  gateway: string,
  placeholder: string,
): ModelAccess {
  return { kind: credential === 'scripted' ? 'scripted' : isCloud(auth) ? auth : 'api-key', gateway, placeholder };
}

/** What a CLI that holds its own credential must reach. */
export function hostsOfVendor({ tool }: RoleConfig): string[] {
  return [...adapters[tool].vendorHosts, ...(adapters[tool].accountHosts ?? [])];
}

/** Every host that serves a model: all the vendors', and the roles' own. */
export function modelHosts(roles: RoleConfig[]): string[] {
  const vendors = Object.values(adapters).flatMap((adapter) => adapter.vendorHosts);
  return [...new Set([...vendors, ...roles.map((role) => new URL(serverOf(role).baseUrl).host)])];
}

function serverOf(role: RoleConfig): Upstream {
  if (isCloud(role.auth)) return upstreamOf(role.auth, role);
  const { api, vendorsWebPaths = [] } = adapters[role.tool];
  return { baseUrl: role.baseUrl ?? api.baseUrl, paths: [...api.paths, ...(role.web ? vendorsWebPaths : [])] };
}
