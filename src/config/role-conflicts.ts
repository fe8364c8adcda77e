import type { Advice, KeyProblem } from './issues.js';
import { nearest } from './outline.js';
import { isTool, TOOL_NAMES, TOOLS, toolsThat } from './tools.js';
import { asList, asTable, type Table } from './unchecked.js';

const AUTH_KEYS = ['auth', 'api_key_env', 'base_url'];
const TOOL_CHOICE = TOOL_NAMES.map((name) => `"${name}"`).join(' or ');

export function findRoleConflicts(roles: Table, reviewers: unknown): KeyProblem[] {
  const names = Object.keys(roles);
  return [
    ...missingImplementer(names),
    ...missingReviewer(names, reviewers),
    ...unusableReviewers(names, asList(reviewers)),
    ...names.flatMap(unusableName),
    ...names.flatMap((name) => unusableFallback(name, asTable(roles[name]).fallback, names)),
    ...names.flatMap((name) => settingConflicts(name, asTable(roles[name]))),
  ];
}

export function canReview(role: string): boolean {
  return role !== 'implementer' && role !== 'designer';
}

function missingImplementer(names: string[]): KeyProblem[] {
  if (names.includes('implementer')) return [];
  const fix = `Add [roles.implementer] with tool = ${TOOL_CHOICE}.`;
  return [{ path: ['roles', 'implementer'], message: 'No role writes the code.', fix }];
}

function missingReviewer(names: string[], reviewers: unknown): KeyProblem[] {
  const listed = reviewers ?? names.filter(canReview);
  if (!Array.isArray(listed) || listed.length > 0) return [];
  const fix = names.some(canReview)
    ? 'List a role here, or remove the key to let every other role review.'
    : `Add [roles.reviewer] with tool = ${TOOL_CHOICE}. It may be the same tool as the implementer.`;
  return [{ path: ['reviewers'], message: 'No role reviews the work.', fix }];
}

function unusableReviewers(names: string[], reviewers: unknown[]): KeyProblem[] {
  return reviewers.flatMap((name, index) => {
    if (typeof name !== 'string') return [];
    const path = ['reviewers', index];
    if (reviewers.indexOf(name) < index) return { path, message: `"${name}" is listed twice.`, fix: 'Remove one.' };
    if (!canReview(name)) return { path, message: `The ${name} cannot review.`, fix: 'List a role of its own.' };
    if (names.includes(name)) return [];
    const meant = nearest(name, names.filter(canReview));
    const fix = meant ? `Did you mean "${meant}"?` : `Add [roles.${name}], or remove it from this list.`;
    return { path, message: `There is no role "${name}".`, fix };
  });
}

function unusableFallback(name: string, fallback: unknown, names: string[]): KeyProblem[] {
  if (typeof fallback !== 'string') return [];
  const path = ['roles', name, 'fallback'];
  if (fallback === name) return [{ path, message: 'A role cannot stand in for itself.', fix: 'Name another role.' }];
  if (names.includes(fallback)) return [];
  const meant = nearest(fallback, names);
  const fix = meant ? `Did you mean "${meant}"?` : `Add [roles.${fallback}], or remove this key.`;
  return [{ path, message: `There is no role "${fallback}".`, fix }];
}

function unusableName(name: string): KeyProblem[] {
  const path = ['roles', name];
  if (name === 'gate') return [{ path, message: "The gate's own sandbox has this name.", fix: 'Rename the role.' }];
  if (/^[a-z][a-z0-9_]*$/.test(name)) return [];
  const fix = 'Use lower-case letters, then digits and underscores, as in reviewer_2.';
  return [{ path, message: 'This is not a usable role name.', fix }];
}

function settingConflicts(name: string, role: Table): KeyProblem[] {
  return Object.keys(role).flatMap((key) => {
    const advice = AUTH_KEYS.includes(key) ? authConflict(role, key) : toolConflict(role, key);
    return advice ? { path: ['roles', name, key], ...advice } : [];
  });
}

function toolConflict(role: Table, key: string): Advice | null {
  if (!isTool(role.tool)) return null;
  const { hasOwnSandbox, hasUltraEffort } = TOOLS[role.tool];
  if (key === 'sandbox' && !hasOwnSandbox)
    return { message: `Only ${toolsThat((tool) => tool.hasOwnSandbox)} has this setting.`, fix: 'Remove it.' };
  if ((key !== 'effort' && key !== 'fix_effort') || role[key] !== 'ultra' || hasUltraEffort) return null;
  return { message: `Only ${toolsThat((tool) => tool.hasUltraEffort)} has "ultra".`, fix: 'Use "max".' };
}

function authConflict(role: Table, key: string): Advice | null {
  const auth = role.auth ?? 'login';
  if (role.runner !== undefined) {
    return { message: 'A runner brings its own login, so this has no effect.', fix: 'Remove this key or the runner.' };
  }
  if (key === 'auth' && auth === 'token' && isTool(role.tool) && TOOLS[role.tool].variables.token === null) {
    const takers = toolsThat(({ variables }) => variables.token !== null);
    return { message: `Only ${takers} takes a token.`, fix: 'Use "login" or "api-key".' };
  }
  if ((key === 'base_url' && auth !== 'api-key') || (key === 'api_key_env' && auth === 'login')) {
    return { message: "This role's auth does not use this key.", fix: 'Set auth = "api-key", or remove the key.' };
  }
  return null;
}
