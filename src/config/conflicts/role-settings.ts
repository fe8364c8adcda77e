import { either } from '../../support/text.js';
import type { Advice, KeyProblem } from '../issues.js';
import { ABILITIES, AUTHS, defaultAuth, isSubscription, isTool, TOOLS, type Tool, toolsThat } from '../tools.js';
import type { Table } from '../unchecked.js';

/** The kinds of auth that use each key. */
const AUTH_KEYS = new Map<string, readonly unknown[]>([
  ['api_key_env', ['api-key', 'token', 'bedrock', 'vertex']],
  ['base_url', ['api-key', 'none', 'bedrock', 'vertex']],
  ['credential_command', ['bedrock', 'vertex']],
  ['region', ['bedrock', 'vertex']],
  ['cloud_project', ['vertex']],
]);

const NEEDED_KEYS = new Map<unknown, string[]>([
  ['bedrock', ['region']],
  ['vertex', ['region', 'cloud_project']],
  ['none', ['base_url']],
]);

const SANDBOX_KEYS = ['version', 'context_window', 'browser', 'mcp', ...ABILITIES];

/** The problems between the keys of one unchecked role. */
export function settingConflicts(name: string, role: Table): KeyProblem[] {
  const { tool } = role;
  const written = Object.keys(role).flatMap((key) => {
    const advice =
      runnerConflict(role, key) ?? authConflict(role, key) ?? (isTool(tool) ? toolConflict(tool, role, key) : null);
    return advice ? { path: ['roles', name, key], ...advice } : [];
  });
  // What is missing may follow from what is wrong.
  if (written.length > 0 || !isTool(tool)) return written;
  return omissions(tool, role).map((advice) => ({ path: ['roles', name], ...advice }));
}

export function authOf(role: Table): unknown {
  return role.auth ?? defaultAuth(role.base_url);
}

function runnerConflict(role: Table, key: string): Advice | null {
  if (role.runner === undefined) return null;
  const fix = 'Remove this key or the runner.';
  if (key === 'auth' || AUTH_KEYS.has(key))
    return { message: 'A runner brings its own login, so this has no effect.', fix };
  if (!SANDBOX_KEYS.includes(key) || role[key] === false) return null;
  return { message: "Behind a runner, the CLI and its settings are the owner's.", fix };
}

function authConflict(role: Table, key: string): Advice | null {
  const users = AUTH_KEYS.get(key);
  if (users !== undefined && !users.includes(authOf(role))) {
    return { message: "This role's auth does not use this key.", fix: `Set auth = "${users[0]}", or remove the key.` };
  }
  if (key !== 'credential_command' || role.api_key_env === undefined) return null;
  return { message: 'There is an api_key_env as well.', fix: 'Keep one of the two.' };
}

function toolConflict(tool: Tool, role: Table, key: string): Advice | null {
  const { hasOwnSandbox, hasUltraEffort, isPinned, auths, abilities } = TOOLS[tool];
  const only = (fits: Parameters<typeof toolsThat>[0], what: string, fix = 'Remove it.'): Advice => ({
    message: `Only ${toolsThat(fits)} ${what}.`,
    fix,
  });
  const auth = AUTHS.find((each) => key === 'auth' && each === role.auth);
  const ability = ABILITIES.find((each) => key === each && role[each] === true);
  if (auth && !auths.includes(auth))
    return only((each) => each.auths.includes(auth), `takes "${auth}"`, `Use ${either(auths.map(quoted))}.`);
  if (ability && !abilities.includes(ability))
    return only((each) => each.abilities.includes(ability), 'has this setting');
  if (key === 'sandbox' && !hasOwnSandbox) return only((each) => each.hasOwnSandbox, 'has this setting');
  if (key === (isPinned ? 'command' : 'version')) return only((each) => each.isPinned !== isPinned, 'has this setting');
  const wantsUltra = (key === 'effort' || key === 'fix_effort') && role[key] === 'ultra';
  return wantsUltra && !hasUltraEffort ? only((each) => each.hasUltraEffort, 'has "ultra"', 'Use "max".') : null;
}

function omissions(tool: Tool, role: Table): Advice[] {
  const { isPinned, needsModel, auths } = TOOLS[tool];
  const auth = authOf(role);
  const missing = (key: string, needer: string): Advice[] =>
    key in role ? [] : [{ message: `${needer} needs ${key}.`, fix: `Add ${key} to this role.` }];
  const command = isPinned ? [] : missing('command', `tool = "${tool}"`);
  if (role.runner !== undefined) return command;
  if (auth === 'login' && !auths.includes(auth))
    return [...command, { message: 'pilot cannot sign this agent in.', fix: 'Set auth = "api-key", or a base_url.' }];
  return [
    ...command,
    ...(NEEDED_KEYS.get(auth) ?? []).flatMap((key) => missing(key, `auth = "${auth}"`)),
    ...(needsModel && !isSubscription(auth) ? missing('model', `Without a sign-in, ${tool}`) : []),
    ...(auth === 'vertex' && !('api_key_env' in role) ? missing('credential_command', 'auth = "vertex"') : []),
  ];
}

function quoted(word: string): string {
  return `"${word}"`;
}
