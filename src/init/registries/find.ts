import { uplinkOf } from '../../sandbox/broker/uplink.js';
import type { Environment } from '../../support/environment.js';
import type { Files } from '../files.js';
import type { Project } from '../projects.js';
import { onThisMachine } from './ask.js';
import { REGISTRIES, type RegistryPreset } from './presets.js';
import { mergeAccess, type RegistryAccess, surveyRegistry } from './survey.js';

interface Registries extends RegistryAccess {
  /** Managers for which neither the machine nor the project names a host. */
  unknown: string[];
}

export interface RegistryInUse {
  name: string;
  preset: RegistryPreset;
  /** The folders of the projects that use it. */
  dirs: string[];
}

/** What sandboxes need to install the projects' packages, and those of any other manager that `commands` call. */
export async function findRegistries(
  projects: readonly Project[],
  files: Files,
  env: Environment,
  commands: readonly string[],
): Promise<Registries> {
  const sources = { files, ask: onThisMachine(env), uplink: uplinkOf(env, null, files.root), withSpare: false };
  const found = await Promise.all(
    registriesInUse(projects, commands).map(async ({ name, preset, dirs }) => ({
      name,
      ...(await surveyRegistry(preset, { ...sources, dirs })),
    })),
  );
  const known = found.filter(({ hosts }) => hosts.length > 0).map(({ name }) => name);
  const unknown = projects.filter(({ manager }) => !manager.registries.some((name) => known.includes(name)));
  return { ...mergeAccess(found), unknown: unknown.map(({ manager }) => manager.name) };
}

export function registriesInUse(projects: readonly Project[], commands: readonly string[]): RegistryInUse[] {
  return Object.entries(REGISTRIES).flatMap(([name, preset]) => {
    const dirs = projects.filter(({ manager }) => manager.registries.includes(name)).map(({ dir }) => dir);
    if (dirs.length > 0) return { name, preset, dirs };
    return commands.some((command) => command.search(preset.programs) >= 0) ? { name, preset, dirs: ['.'] } : [];
  });
}
