import type { Config, RoleConfig } from '../config/config.js';
import { isSubscription } from '../config/tools.js';
import { PilotError } from '../support/errors.js';

export function roleNamed(name: string, { roles }: Config): RoleConfig {
  const role = Object.values(roles).find((each) => each.name === name);
  if (role !== undefined) return role;
  throw new PilotError(
    `The config has no role ${name}.`,
    `Define [roles.${name}], or name one of: ${Object.keys(roles).join(', ')}.`,
  );
}

/** The role, then its fallback, then that one's, and so on. */
export function withFallbacks(name: string, config: Config): RoleConfig[] {
  const chain: RoleConfig[] = [];
  for (let next: string | null = name; next !== null && !chain.some((role) => role.name === next); ) {
    const role = roleNamed(next, config);
    chain.push(role);
    next = role.fallback;
  }
  return chain;
}

/** Every role that the night may call on, with their stand-ins. */
export function workingRoles(config: Config, withDesigner: boolean): RoleConfig[] {
  const names = ['implementer', ...config.reviewers, ...(withDesigner ? ['designer'] : [])];
  const seniors = names.flatMap((name) => roleNamed(name, config).escalateTo ?? []);
  return [...new Set([...names, ...seniors].flatMap((name) => withFallbacks(name, config)))];
}

/** Roles that use one tool are taken to share its subscription. A key is billed apart. */
export function accountOf({ tool, auth }: RoleConfig, isScripted: boolean): string {
  return isSubscription(auth) || isScripted ? tool : `${tool} (${auth})`;
}
