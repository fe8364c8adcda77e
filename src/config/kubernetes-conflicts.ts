import type { KeyProblem } from './issues.js';
import { isTool, TOOLS } from './tools.js';
import { asTable, type Table } from './unchecked.js';

/** What `runtime = "kubernetes"` asks of the other tables. */
export function findKubernetesConflicts(config: Table): KeyProblem[] {
  if (asTable(config.sandbox).runtime !== 'kubernetes') return [];
  const roles = Object.entries(asTable(config.roles));
  return [
    ...noRepository(asTable(config.kubernetes)),
    ...roles.flatMap(([name, role]) => signsIn(name, asTable(role))),
  ];
}

function noRepository(kubernetes: Table): KeyProblem[] {
  if (kubernetes.repository !== undefined) return [];
  const fix = 'Add [kubernetes] with repository = "REGISTRY/NAME", then run `pilot image`.';
  return [{ path: ['sandbox', 'runtime'], message: 'Pods have nowhere to pull their image from.', fix }];
}

function signsIn(name: string, role: Table): KeyProblem[] {
  if (role.runner !== undefined || (role.auth ?? 'login') !== 'login') return [];
  const fix =
    isTool(role.tool) && TOOLS[role.tool].variables.token !== null
      ? 'Set auth = "api-key" or "token".'
      : 'Set auth = "api-key".';
  return [{ path: ['roles', name, 'auth'], message: 'A sign-in cannot be kept on Kubernetes.', fix }];
}
