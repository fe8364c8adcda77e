import type { KeyProblem } from '../issues.js';
import type { KeyPath } from '../key-lines.js';
import { isTool, TOOLS } from '../tools.js';
import { asList, asTable, type Table } from '../unchecked.js';
import { mcpConflicts } from './mcp.js';
import { authOf } from './role-settings.js';
import { roleConflicts } from './roles.js';

const AREA_RULES = ['paths', 'patterns', 'go_funcs_calling', 'go_import_prefix'];

/** The problems between keys. It reads the unchecked document, so a bad value elsewhere hides none of them. */
export function findConflicts(document: unknown): KeyProblem[] {
  const config = asTable(document);
  const areas = asList(config.protected).map(asTable);
  return [
    ...roleConflicts(asTable(config.roles), config.reviewers),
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
