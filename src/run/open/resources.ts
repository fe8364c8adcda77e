import { resolve } from 'node:path';
import { credentialFor } from '../../agents/access.js';
import { parseScript } from '../../agents/scripted/script.js';
import type { Config, RoleConfig } from '../../config/config.js';
import { TOOLS, toolsThat } from '../../config/tools.js';
import { readSetupSecrets } from '../../gate/setup-secrets.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { PilotError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import type { Context, Machine } from '../context.js';
import { workingRoles } from '../roles.js';
import { requireSignIns } from './sign-ins.js';

export interface RunResources extends Pick<Context, 'model' | 'identity'> {
  /** Null for a config of runners alone. */
  runtime: Runtime | null;
}

/** Gathers what the night needs, so that whatever is missing shows while the person is still there. */
export async function gatherResources(
  config: Config,
  script: string | null,
  machine: Machine,
  roles = workingRoles(config, false),
): Promise<RunResources> {
  for (const warning of await machine.repository.vet(config)) machine.observer.warn(warning);
  readSetupSecrets(config.sandbox, machine.env);
  const identity = await machine.repository.identity();
  const model =
    script === null
      ? { credentials: new Map(roles.map((role) => [role.name, credentialFor(role, machine.env)])) }
      : { script: parseScript(await scriptText(machine.repository.root, script), script) };
  const unpriced = roles.filter(({ tool }) => !TOOLS[tool].reportsPrice).map(({ name }) => name);
  if (config.limits.budgetUsd !== null && unpriced.length > 0) {
    machine.observer.warn(
      `${toolsThat(({ reportsPrice }) => !reportsPrice)} reports no price, so limits.budget_usd leaves out ${unpriced.join(' and ')}. pilot counts its tokens instead.`,
    );
  }
  const runtime = needsRuntime(config, roles) ? await machine.createRuntime(config) : null;
  if (runtime !== null && script === null) await requireSignIns(roles, config, runtime, machine);
  return { identity, model, runtime };
}

/** False for a config of runners alone. */
export function needsRuntime({ gate }: Config, roles: readonly RoleConfig[]): boolean {
  const hasGate = Object.values(gate.commands).flat().length > 0;
  return roles.some(({ runner }) => runner === null) || (hasGate && gate.runner === null);
}

async function scriptText(root: string, script: string): Promise<string> {
  const text = await readText(resolve(root, script));
  if (text !== null) return text;
  throw new PilotError(
    `There is no script at ${script}.`,
    'Name it with --script FILE. To go from a scripted run to a real one, use -restart.',
  );
}
