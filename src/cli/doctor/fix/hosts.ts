import { modelHosts } from '../../../agents/access.js';
import type { SandboxConfig } from '../../../config/config.js';
import type { Edit } from '../../../config/edit.js';
import type { Files } from '../../../init/files.js';
import { findProjects } from '../../../init/projects.js';
import { type Asker, inSandbox, onThisMachine } from '../../../init/registries/ask.js';
import { type RegistryInUse, registriesInUse } from '../../../init/registries/find.js';
import { type RegistryAccess, surveyRegistry } from '../../../init/registries/survey.js';
import { entryFor, isDenied, listingOf, type Target } from '../../../sandbox/broker/host-rules.js';
import { uplinkOf } from '../../../sandbox/broker/uplink.js';
import { inEmptySandbox } from '../checks.js';
import type { Examination } from '../examination.js';
import { targetOf } from '../examination.js';
import type { Remedy, RemedyFinder } from './remedy.js';

/** Opens what the person's package managers name, and asks the person about any other host that a failure wanted. */
export function hostRemedies(): RemedyFinder {
  // The answers do not change between rounds, and some take seconds.
  const surveys = new Map<string, Promise<RegistryAccess>>();
  return async (examination, files) => {
    const { config, evidence } = examination;
    if (evidence.runs === null || config.gate.runner !== null) return [];
    const gateCommands = Object.values(config.gate.commands).flat();
    const commands = [...config.sandbox.setup, ...gateCommands.map(({ run }) => run)];
    const remedies: Remedy[] = [];
    for (const registry of registriesInUse(findProjects(files), commands)) {
      if (!surveys.has(registry.name)) surveys.set(registry.name, survey(registry, examination, files));
      const access = await surveys.get(registry.name);
      if (access !== undefined) remedies.push(...named(registry, access, examination));
    }
    return remedies;
  };
}

/** Last of all, since a refused host is often only telemetry beside the real fault. */
export function unnamedHostRemedies({ config, evidence }: Examination): Remedy[] {
  if (evidence.failed.length === 0) return [];
  const models = modelHosts(Object.values(config.roles));
  return [...evidence.refused]
    .flatMap(targetOf)
    .filter((target) => !isDenied(target, models) && !isListed(target, config.sandbox))
    .map(entryFor)
    .map((host) => ({
      reason: `${host} was refused, and none of your package managers names it. Agents could send it anything.`,
      edits: [{ add: [host], to: ['sandbox', 'allow_hosts'] }],
      needsPerson: true,
    }));
}

async function survey(registry: RegistryInUse, examination: Examination, files: Files): Promise<RegistryAccess> {
  const { machine, config } = examination;
  machine.observer.doing(`asking where ${registry.name} gets packages`);
  const uplink = uplinkOf(machine.env, config.sandbox.caFile, files.root);
  const own = onThisMachine(machine.env);
  const ask: Asker = async (script) => {
    const answer = await own(script);
    if (answer.includes('://') || !hasOfficialImage(config.sandbox)) return answer;
    return `${answer}\n${await inEmptySandbox(examination, (sandbox) => inSandbox(sandbox)(script))}`;
  };
  return surveyRegistry(registry.preset, { files, dirs: registry.dirs, ask, uplink, withSpare: true });
}

/** Any other image is somebody's own, and its programs could name any host. */
function hasOfficialImage({ runtime, image, dockerfile }: SandboxConfig): boolean {
  return runtime !== 'host' && dockerfile === null && !image.includes('/');
}

function named({ name, preset }: RegistryInUse, access: RegistryAccess, { config, evidence }: Examination): Remedy[] {
  const { sandbox } = config;
  const refused = [...evidence.refused].flatMap(targetOf);
  const isRefused = (host: string): boolean => refused.some((target) => listingOf(target, [host]) !== null);
  const isOpen = (host: string): boolean => targetOf(host).some((target) => isListed(target, sandbox));
  const variables = Object.entries(access.env).filter(([variable]) => !Object.hasOwn(sandbox.env, variable));
  const setup = access.setup.filter((command) => !sandbox.setup.includes(command));
  // A sandbox that has not been told of the person's mirror calls the default registry.
  const missesMirror =
    refused.length > 0 &&
    variables.length + setup.length > 0 &&
    !access.hosts.some((host) => isRefused(host) || isOpen(host)) &&
    evidence.failed.some(({ command }) => command.search(preset.programs) >= 0);
  const wasRefused = [...access.hosts, ...access.spare].some((host) => isRefused(host) && !isOpen(host));
  // One open host shows that the registry is wanted, and its others would be refused only at night.
  if (!wasRefused && !missesMirror && !access.hosts.some(isOpen)) return [];
  const spare = missesMirror ? [] : access.spare.filter(isRefused);
  const hosts = [...new Set([...access.hosts, ...spare])].filter((host) => !isOpen(host));
  if (hosts.length === 0) return [];
  const isPrivate = access.hosts.some((host) => sandbox.setupHosts.includes(host));
  const mirror: Edit[] = [
    ...variables.map(([variable, value]) => ({ set: ['sandbox', 'env', variable], to: value })),
    { add: setup, to: ['sandbox', 'setup'], atStart: true },
  ];
  const cause = wasRefused || missesMirror ? 'A host was refused' : 'A task that adds a dependency would be refused';
  return [
    {
      reason: `${cause}, and ${name} gets packages from ${hosts.join(', ')}.`,
      edits: [
        { add: hosts, to: ['sandbox', isPrivate ? 'setup_hosts' : 'allow_hosts'] },
        ...(missesMirror ? mirror : []),
      ],
    },
  ];
}

function isListed(target: Target, { allowHosts, setupHosts }: SandboxConfig): boolean {
  return listingOf(target, [...allowHosts, ...setupHosts]) !== null;
}
