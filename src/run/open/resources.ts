import { resolve } from 'node:path';
import { serversOf } from '../../agents/abilities/mcp.js';
import { readyCredential } from '../../agents/credentials.js';
import { parseScript } from '../../agents/scripted/script.js';
import type { Config, RoleConfig } from '../../config/config.js';
import { readHidden } from '../../gate/hidden.js';
import { readSetupSecrets } from '../../gate/setup-secrets.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { PilotError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import { shortfallsOf } from '../abilities.js';
import type { Context, Machine } from '../context.js';
import { withFallbacks, workingRoles } from '../roles.js';
import { requireSignIns } from './sign-ins.js';

export interface RunResources extends Pick<Context, 'model' | 'identity' | 'canReplan' | 'hidden' | 'servers'> {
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
  const hidden = await readHidden(config.gate.hidden, machine.repository.root, machine.env.HOME);
  const identity = await machine.repository.identity();
  const model =
    script === null
      ? {
          credentials: new Map(
            await Promise.all(
              roles.map(async (role) => [role.name, await readyCredential(role, machine.env)] as const),
            ),
          ),
        }
      : { script: parseScript(await scriptText(machine.repository.root, script), script) };
  const servers = serversOf(Object.values(config.roles), config, machine.env);
  for (const shortfall of shortfallsOf(roles, config)) machine.observer.warn(shortfall);
  const runtime = needsRuntime(config, roles) ? await machine.createRuntime(config) : null;
  if (runtime !== null && script === null) await requireSignIns(roles, config, runtime, machine);
  const resources = { identity, model, runtime, hidden, servers, canReplan: true };
  return config.recovery.ladder.includes('replan') ? withDesigner(resources, roles, config, machine) : resources;
}

/** Most nights need no replan, so a designer that cannot work costs only that rung. */
async function withDesigner(
  resources: RunResources,
  ready: readonly RoleConfig[],
  config: Config,
  machine: Machine,
): Promise<RunResources> {
  const { model, runtime } = resources;
  const roles = withFallbacks('designer', config).filter((role) => !ready.includes(role));
  try {
    if (runtime === null && roles.some(({ runner }) => runner === null))
      throw new PilotError('The designer has no runner, as the other roles have.', 'Set roles.designer.runner.');
    if ('script' in model) return resources;
    const own = roles.filter(({ signIn }) => !ready.some((role) => role.signIn === signIn));
    if (runtime !== null) await requireSignIns(own, config, runtime, machine);
    for (const role of roles) model.credentials.set(role.name, await readyCredential(role, machine.env));
    return resources;
  } catch (error) {
    if (!(error instanceof PilotError)) throw error;
    machine.observer.warn(`A stuck task will not be replanned. ${error.message} ${error.cure}`);
    return { ...resources, canReplan: false };
  }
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
