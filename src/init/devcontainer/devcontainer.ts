import { posix } from 'node:path';
import { asList, asTable, type Table } from '../../config/unchecked.js';
import type { Files } from '../files.js';
import type { ImageChoice } from '../image.js';
import type { ProjectPlan } from '../plan/project-plan.js';
import {
  composeServices,
  type FoundService,
  isKnownService,
  plainVariables,
  readService,
  type TestEnvironment,
} from '../services/read.js';
import { devcontainerImage } from './image.js';
import { type Lifecycle, lifecycleOf } from './lifecycle.js';

/** What a sandbox can take from a devcontainer.json. */
interface Devcontainer extends TestEnvironment, Lifecycle {
  image: ImageChoice | null;
}

const PLACES = ['.devcontainer/devcontainer.json', '.devcontainer.json', '.devcontainer/*/devcontainer.json'];
const CLONE = '/pilot/clone';

/** Keys that would open a sandbox to the host, in devcontainer.json and in its compose service. */
const HOST_KEYS = ['mounts', 'workspaceMount', 'runArgs', 'privileged', 'capAdd', 'securityOpt', 'initializeCommand'];
const COMPOSE_HOST_KEYS = ['volumes', 'privileged', 'cap_add', 'security_opt', 'devices', 'pid'];

export function readDevcontainer(plans: readonly ProjectPlan[], files: Files): Devcontainer | null {
  const file = devcontainerFile(files);
  if (file === undefined || Object.keys(files.table(file)).length === 0) return null;
  const spec = files.table(file);
  const composeFiles = [spec.dockerComposeFile ?? []].flat().map((path) => posix.join(file, '..', String(path)));
  const { [String(spec.service)]: own = {}, ...others } = composeServices(composeFiles, files);
  const image = devcontainerImage({ file, spec, own, composeFile: composeFiles[0] }, plans, files);
  const { services, passedOver } = servicesOf(spec, others);
  const { env, dropped } = variablesOf(spec, own);

  const features = Object.keys(asTable(spec.features)).map((id) => posix.basename(id).replace(/[:@].*/, ''));
  const lifecycle = lifecycleOf(spec, {
    files,
    projects: plans,
    inClone: (text) => withWorkspace(text, spec, '.'),
    lacks: (program) => features.includes(program) || (image.choice === null && !program.includes('/')),
  });
  const hostKeys = [
    ...HOST_KEYS.filter((key) => spec[key]),
    ...COMPOSE_HOST_KEYS.filter((key) => [own, ...Object.values(others)].some((entry) => entry[key])),
  ];
  const listed = (names: string[], text: string): string[] =>
    names.length === 0 ? [] : [`${text}: ${names.join(', ')}.`];
  const notes = [
    ...image.notes,
    ...listed(features, 'Features are not installed. Add what the tests need of them to sandbox.packages'),
    ...listed(hostKeys, 'Mounts, privileges and host commands are never carried over'),
    ...listed(dropped, 'Variables that are reserved, or refer to your machine or a mount, were left out'),
    ...listed(passedOver, 'Services that are built, or are not known to serve tests, were left out'),
    ...lifecycle.notes,
  ];
  return { ...lifecycle, file, image: image.choice, services, env, notes: notes.map((note) => `${file}: ${note}`) };
}

export function devcontainerFile(files: Files): string | undefined {
  return PLACES.flatMap((glob) => files.find('.', glob))[0];
}

/** Its variables, less those that point at a service of its own which the sandbox will not have. */
export function variablesFor(kept: readonly FoundService[], { env, services }: Devcontainer): Record<string, string> {
  const absent = services.map(({ name }) => name).filter((name) => !kept.some((service) => service.name === name));
  const hostIn = (name: string, value: string): string | undefined =>
    /HOST/.test(name) ? value.split(':')[0] : /\/\/(?:[^/]*@)?([\w-]+)/.exec(value)?.[1];
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !absent.includes(hostIn(name, value) ?? '')));
}

/** A service is taken when it is of a known kind, or when the devcontainer asks for it by name. */
function servicesOf(
  spec: Table,
  entries: Record<string, Table>,
): Pick<TestEnvironment, 'services'> & { passedOver: string[] } {
  const wanted = Array.isArray(spec.runServices) ? spec.runServices : null;
  const read = Object.entries(entries)
    .filter(([name]) => wanted === null || wanted.includes(name))
    .map(([name, entry]) => {
      const service = entry.build === undefined ? readService(name, entry) : null;
      return { name, service: service && (wanted !== null || isKnownService(service)) ? service : null };
    });
  return {
    services: read.flatMap(({ service }) => service ?? []),
    passedOver: read.flatMap(({ name, service }) => (service === null ? name : [])),
  };
}

function variablesOf(spec: Table, own: Table): { env: Record<string, string>; dropped: string[] } {
  const given = Object.entries({
    ...asTable(own.environment),
    ...asTable(spec.containerEnv),
    ...asTable(spec.remoteEnv),
  });
  const mounted = [...asList(spec.mounts), ...asList(own.volumes)].flatMap(
    (mount) =>
      asTable(mount).target ?? /(?:\b(?:target|dst|destination)=|^[^=]+?:)(\/[^,:]+)/.exec(String(mount))?.[1] ?? [],
  );
  const local = given.map(([name, value]) => [
    name,
    typeof value === 'string' ? withWorkspace(value, spec, CLONE) : value,
  ]);
  const kept = Object.entries(plainVariables(Object.fromEntries(local))).filter(
    ([, value]) => !mounted.some((target) => `${value}/`.replace(/^unix:\/\//, '').startsWith(`${target}/`)),
  );
  const env = Object.fromEntries(kept);
  return { env, dropped: given.map(([name]) => name).filter((name) => !(name in env)) };
}

/** Puts the clone's place where the text names the workspace's. */
function withWorkspace(text: string, { workspaceFolder }: Table, place: string): string {
  const named = text.replace(/\$\{containerWorkspaceFolder\}/g, place);
  if (typeof workspaceFolder !== 'string' || workspaceFolder.length < 2) return named;
  const folder = workspaceFolder.replace(/[^\w/]/g, '\\$&');
  return named.replace(new RegExp(`(?<![\\w./])${folder}(?![\\w.-])`, 'g'), place);
}
