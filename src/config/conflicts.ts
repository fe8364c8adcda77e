import { either } from '../support/text.js';
import { type KeyProblem, nearest } from './issues.js';
import type { KeyPath } from './key-lines.js';
import { mcpConflicts } from './mcp-conflicts.js';
import { authOf, settingConflicts } from './role-conflicts.js';
import { isTool, PINNED_TOOLS, TOOLS } from './tools.js';
import { asList, asTable, type Table } from './unchecked.js';

const AREA_RULES = ['paths', 'patterns', 'go_funcs_calling', 'go_import_prefix'];

const STAND_IN_KEYS = ['fallback', 'escalate_to'];
const TOOL_CHOICE = either(PINNED_TOOLS.map((name) => `"${name}"`));

/** The problems between keys. It reads the unchecked document, so a bad value elsewhere hides none of them. */
export function findConflicts(document: unknown): KeyProblem[] {
  const config = asTable(document);
  const areas = asList(config.protected).map(asTable);
  return [
    ...findRoleConflicts(asTable(config.roles), config.reviewers),
    ...mcpConflicts(asTable(config.mcp), asTable(config.roles)),
    ...kubernetesConflicts(config),
    ...twoImages(asTable(config.sandbox)),
    ...repeatedNames(asList(asTable(config.gate).watch).map(asTable), ['gate', 'watch']),
    ...needContainers(asTable(config.sandbox)),
    ...repeatedNames(asList(asTable(config.sandbox).services).map(asTable), ['sandbox', 'services']),
    ...secretsBehindRunner(config),
    ...repeatedNames(areas, ['protected']),
    ...areas.flatMap(emptyArea),
  ];
}

/** What `runtime = "kubernetes"` asks of the other tables. */
function kubernetesConflicts(config: Table): KeyProblem[] {
  if (asTable(config.sandbox).runtime !== 'kubernetes') return [];
  const roles = Object.entries(asTable(config.roles));
  const signIns = roles.flatMap(([name, role]) => signsIn(name, asTable(role)));
  if (asTable(config.kubernetes).repository !== undefined) return signIns;
  const fix = 'Add [kubernetes] with repository = "REGISTRY/NAME", then run `pilot image`.';
  return [{ path: ['sandbox', 'runtime'], message: 'Pods have nowhere to pull their image from.', fix }, ...signIns];
}

function signsIn(name: string, role: Table): KeyProblem[] {
  if (role.runner !== undefined || authOf(role) !== 'login') return [];
  const fix =
    isTool(role.tool) && TOOLS[role.tool].variables.token !== null
      ? 'Set auth = "api-key" or "token".'
      : 'Set auth = "api-key".';
  return [{ path: ['roles', name, 'auth'], message: 'A sign-in cannot be kept on Kubernetes.', fix }];
}

function twoImages(sandbox: Table): KeyProblem[] {
  if (sandbox.image === undefined || sandbox.dockerfile === undefined) return [];
  return [{ path: ['sandbox', 'dockerfile'], message: 'There is an image as well.', fix: 'Keep one of the two.' }];
}

function needContainers(sandbox: Table): KeyProblem[] {
  const keys = sandbox.runtime === 'host' ? ['services', 'packages'].filter((key) => asList(sandbox[key]).length) : [];
  const fix = 'Remove this and provide them on your machine, or use runtime = "docker".';
  return keys.map((key) => ({ path: ['sandbox', key], message: 'The host runtime has no containers.', fix }));
}

function secretsBehindRunner({ sandbox, gate, roles }: Table): KeyProblem[] {
  const hasRunner = [gate, ...Object.values(asTable(roles))].some((each) => asTable(each).runner);
  if (!hasRunner || asList(asTable(sandbox).setup_secrets).length === 0) return [];
  const message = 'Behind a runner, pilot cannot keep a secret from agents and gate commands.';
  const fix = 'Remove this and let the runner provide the packages, or remove the runners.';
  return [{ path: ['sandbox', 'setup_secrets'], message, fix }];
}

function repeatedNames(tables: Table[], path: KeyPath): KeyProblem[] {
  const names = tables.map((table) => table.name);
  return names.flatMap((name, index) => {
    if (typeof name !== 'string' || names.indexOf(name) === index) return [];
    return { path: [...path, index, 'name'], message: `The name "${name}" is taken.`, fix: 'Choose another.' };
  });
}

function emptyArea(area: Table, index: number): KeyProblem[] {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  if (AREA_RULES.some((key) => isSet(area[key]))) return [];
  const fix = `Set one of ${AREA_RULES.join(', ')}.`;
  return [{ path: ['protected', index], message: 'This area covers nothing.', fix }];
}

function findRoleConflicts(roles: Table, reviewers: unknown): KeyProblem[] {
  const names = Object.keys(roles);
  return [
    ...missingImplementer(names),
    ...missingReviewer(names, reviewers),
    ...unusableReviewers(names, asList(reviewers)),
    ...names.flatMap(unusableName),
    ...names.flatMap((name) =>
      STAND_IN_KEYS.flatMap((key) => unusableStandIn(name, key, asTable(roles[name])[key], names)),
    ),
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

function unusableStandIn(name: string, key: string, other: unknown, names: string[]): KeyProblem[] {
  if (typeof other !== 'string') return [];
  const path = ['roles', name, key];
  if (other === name) return [{ path, message: 'A role cannot stand in for itself.', fix: 'Name another role.' }];
  if (names.includes(other)) return [];
  const meant = nearest(other, names);
  const fix = meant ? `Did you mean "${meant}"?` : `Add [roles.${other}], or remove this key.`;
  return [{ path, message: `There is no role "${other}".`, fix }];
}

function unusableName(name: string): KeyProblem[] {
  const path = ['roles', name];
  if (name === 'gate') return [{ path, message: "The gate's own sandbox has this name.", fix: 'Rename the role.' }];
  if (/^[a-z][a-z0-9_]*$/.test(name)) return [];
  const fix = 'Use lower-case letters, then digits and underscores, as in reviewer_2.';
  return [{ path, message: 'This is not a usable role name.', fix }];
}
