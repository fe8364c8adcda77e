import type { Environment } from '../hub/git.js';
import { shellWord } from '../support/text.js';
import { fromCiJobs } from './ci.js';
import { fromComposeFiles } from './compose.js';
import type { Files } from './files.js';
import { type ImageChoice, imageFor } from './image.js';
import { loadPresets, type Presets } from './presets.js';
import { findProjects, notesOn, type Project, suitable } from './projects.js';
import { findRegistries } from './registries.js';
import { type FoundService, type Surroundings, withInnerPorts } from './surroundings.js';
import { versionOf } from './versions.js';

/** What a repository's own files say about how to work on it. */
export interface Survey {
  /** For the person: what was recognised, and what is left to them. */
  found: string[];
  notes: string[];
  image: ImageChoice | null;
  setup: string[];
  hosts: string[];
  packages: string[];
  env: Record<string, string>;
  services: FoundService[];
  gate: { run: string; dir?: string; paths?: string[] }[];
  /** Globs for the database's migrations. */
  migrations: string[];
}

export async function survey(files: Files, env: Environment): Promise<Survey> {
  const presets = loadPresets();
  const projects = findProjects(files, presets);
  const setup = [...new Set(projects.flatMap((project) => setupOf(project, files)))];
  const installing = projects.filter((project) => setupOf(project, files).length > 0);
  const registries = await findRegistries(installing, files, env, setup);
  const around = surroundingsOf(files, presets);
  const services = distinct(around.flatMap((each) => each.services));
  const variables = Object.assign({}, ...around.toReversed().map((each) => each.env));
  const result = {
    found: [
      ...projects.map(({ dir, manager }) => `${manager.name}${dir === '.' ? '' : ` in ${dir}`}`),
      ...services.map(({ name, image }) => `the service ${name} (${image})`),
    ],
    image: imageFor(projects, files, presets),
    setup: [...registries.setup, ...setup],
    hosts: registries.hosts,
    packages: [
      ...new Set([
        ...projects.flatMap(({ manager }) => presets.toolchains[manager.toolchain]?.packages ?? []),
        ...around.flatMap((each) => each.packages),
      ]),
    ],
    env: { ...withInnerPorts(variables, services), ...registries.env },
    services,
    gate: projects.flatMap((project) => gateOf(project, projects, files, presets)),
    migrations: migrationsIn(files),
  };
  const notes = [
    ...[...files.unreadable].map(([path, reason]) => `${path} could not be read, and was passed over: ${reason}`),
    ...new Set([...projects.flatMap((project) => notesOn(project, files)), ...serviceNotes(around, services)]),
    ...[...new Set(registries.unknown)].map(
      (name) => `Nothing here says where ${name} gets its packages. \`pilot doctor --fix\` finds that out.`,
    ),
    ...registries.withLogin.map(
      (host) => `The login for ${host} was left out. Name its variable in sandbox.setup_secrets, which no agent sees.`,
    ),
  ];
  return { ...result, notes };
}

function setupOf({ dir, manager: { tool, setup } }: Project, files: Files): string[] {
  const install = tool === undefined ? [] : [tool.install.replace('{version}', versionOf(tool, files, dir))];
  const prefix = dir === '.' ? '' : `cd ${shellWord(dir.replace(/^-/, './-'))} && `;
  return [...install, ...suitable(setup, files, dir).map((run) => prefix + run)];
}

function gateOf({ dir, manager }: Project, all: Project[], files: Files, { toolchains }: Presets): Survey['gate'] {
  const paths = dir === '.' ? toolchains[manager.toolchain]?.paths : [`${literal(dir)}/**`];
  return suitable(manager.gate, files, dir).map((run) => ({
    run,
    ...(dir === '.' ? {} : { dir }),
    ...(all.length > 1 ? { paths } : {}),
  }));
}

/** CI is known to run the tests, so its services outrank a compose file's, which may be for development alone. */
function surroundingsOf(files: Files, presets: Presets): Surroundings[] {
  const jobs = fromCiJobs(files, presets).toSorted((a, b) => b.services.length - a.services.length);
  if (jobs.some(({ services }) => services.length > 0)) return jobs;
  return [...fromComposeFiles(files, presets).slice(0, 1), ...jobs];
}

/** Services share one loopback, so two of a kind would want the same port. */
function distinct(services: FoundService[]): FoundService[] {
  const kindOf = ({ ready, port, image }: FoundService): string | number => port ?? ready ?? image;
  return services.filter(
    (service) => services.find((other) => other.name === service.name || kindOf(other) === kindOf(service)) === service,
  );
}

function serviceNotes(around: Surroundings[], kept: FoundService[]): string[] {
  const isKept = (name: string): boolean => kept.some((service) => service.name === name);
  return [
    ...around.flatMap(({ file, services, unread = [] }) => [
      ...unread
        .filter((name) => !isKept(name))
        .map((name) => `${file} does not say which image the service ${name} has. Add it to sandbox.services.`),
      ...services
        .filter(({ name }) => !isKept(name))
        .map(({ name }) => `The service ${name} of ${file} was left out: it would share a port with another.`),
    ]),
    ...kept
      .filter(({ omitted }) => omitted.length > 0)
      .map(({ name, omitted }) => `The service ${name} lacks ${omitted.join(', ')}. Put throwaway values in its env.`),
  ];
}

const MIGRATIONS = /^((?:.*?\/)??(?:migrations|db\/migrate|alembic\/versions|db\/changelog))\//;

function migrationsIn(files: Files): string[] {
  const folders = files.own('*').flatMap((path) => MIGRATIONS.exec(path)?.[1] ?? []);
  const schemas = files.own('db/schema.rb', 'db/schema.sql', 'db/structure.sql', 'schema.prisma');
  return [...[...new Set(folders)].map((folder) => `${literal(folder)}/**`), ...schemas.map(literal)];
}

function literal(path: string): string {
  return path.replace(/[\\*?[\]{}]/g, '\\$&');
}
