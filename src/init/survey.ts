import type { Environment } from '../support/environment.js';
import { oneLine } from '../support/text.js';
import type { Job } from './ci/job.js';
import { ciJobs, isTestJob, systemPackages } from './ci/jobs.js';
import { readDevcontainer, variablesFor } from './devcontainer/devcontainer.js';
import { type Files, literal } from './files.js';
import { type ImageChoice, imageFor, mainVersion, needsOwnVersion, ownVersionFolder } from './image.js';
import { inFolder, type ProjectPlan, pathsOf, planProjects } from './plan/project-plan.js';
import { MAX_QUOTE_LENGTH } from './plan/vet.js';
import { PRESETS } from './presets.js';
import { notesOn } from './projects.js';
import { findRegistries } from './registries/find.js';
import { distinct, serviceNotes, startsServers, testEnvironmentsOf, variablesOf } from './services/choose.js';
import type { FoundService } from './services/read.js';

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
  gate: { run: string; dir?: string; paths?: string[]; env?: Record<string, string> }[];
  /** Globs for the database's migrations. */
  migrations: string[];
}

const MIGRATIONS = /^((?:.*?\/)??(?:migrations|db\/migrate|alembic\/versions|db\/changelog|db\/migration))\//;

export async function survey(files: Files, env: Environment): Promise<Survey> {
  const plans = planProjects(files);
  const devcontainer = readDevcontainer(plans, files);
  const installing = plans.filter(({ toolSetup, setup }) => toolSetup.length + setup.length > 0);
  const setup = [...new Set([...plans.flatMap((plan) => setupOf(plan, plans)), ...(devcontainer?.setup ?? [])])];
  const registries = await findRegistries(installing, files, env, setup);
  const testJobs = allTestJobs(plans, files);
  const environments = testEnvironmentsOf(testJobs, devcontainer, files);
  const services = distinct(environments.flatMap((each) => each.services));
  const variables: Record<string, string> = Object.assign(
    {},
    ...plans.map(({ manager }) => manager.env),
    devcontainer && variablesFor(services, devcontainer),
    ...environments.toReversed().map((each) => each.env),
  );
  const isPrepared = plans.some(({ gate }) => gate.some(({ call }) => call.role === 'prepare'));
  const unused = services.length > 0 ? [] : (devcontainer?.services ?? []).map(({ name }) => name);
  const result = {
    found: [
      ...plans.map(({ dir, manager }) => `${manager.name}${dir === '.' ? '' : ` in ${dir}`}`),
      ...(devcontainer === null ? [] : [devcontainer.file]),
      ...services.map(({ name, image }) => `the service ${name} (${image})`),
    ],
    image: devcontainer?.image ?? imageFor(plans),
    setup: [...registries.setup, ...setup],
    hosts: registries.hosts,
    packages: [...new Set([...plans.flatMap(({ packages }) => packages), ...testJobs.flatMap(systemPackages)])],
    env: { ...variables, ...registries.env },
    services,
    gate: [
      ...(isPrepared || unused.length > 0 ? [] : (devcontainer?.prepare ?? [])).map((run) => ({ run })),
      ...plans.flatMap((plan) => gateCommandsOf(plan, plans, variables, files)),
    ],
    migrations: migrationsIn(files),
  };
  const notes = new Set([
    ...[...files.unreadable].map(([path, reason]) => `${path} could not be read, and was passed over: ${reason}`),
    ...plans.flatMap((plan) => [...notesOn(plan, files), ...planNotes(plan, plans)]),
    ...(devcontainer?.notes ?? []),
    ...unused.map((name) => `The devcontainer's service ${name} was left out: CI runs the tests without it.`),
    ...(testJobs.length > 0 ? testJobs : ciJobs(files))
      .filter((job) => services.length === 0 && startsServers(job))
      .map(
        ({ file }) =>
          `${file} starts a server in a way that init cannot follow. If the tests need it, add it to sandbox.services.`,
      ),
    ...serviceNotes(environments, services),
    ...[...new Set(registries.unknown)].map(
      (name) => `Nothing here says where ${name} gets its packages. \`pilot doctor --fix\` finds that out.`,
    ),
    ...registries.withLogin.map(
      (host) =>
        `The login for ${host} was left out. If installs need it, name its variable in sandbox.setup_secrets and move the host to sandbox.setup_hosts.`,
    ),
  ]);
  return { ...result, notes: [...notes] };
}

/** The projects' own test jobs, or else the likeliest of any. */
function allTestJobs(plans: readonly ProjectPlan[], files: Files): Job[] {
  const own = [...new Set(plans.flatMap(({ testJobs }) => testJobs))];
  return own.length > 0 ? own : ciJobs(files).filter(isTestJob).slice(0, 1);
}

function setupOf(plan: ProjectPlan, plans: readonly ProjectPlan[]): string[] {
  const prefix = versionPrefix(plan, plans);
  return [...plan.toolSetup, ...plan.setup.map(({ run, dir }) => inFolder({ run: prefix + run, dir }))];
}

function gateCommandsOf(
  plan: ProjectPlan,
  plans: readonly ProjectPlan[],
  shared: Record<string, string>,
  files: Files,
): Survey['gate'] {
  const paths = pathsOf(plan, plans, files);
  // Two projects' jobs may give one variable, such as DATABASE_URL, different values.
  const own = plan.testJobs
    .flatMap((job) => Object.entries(variablesOf(job)))
    .filter(([name, value]) => shared[name] !== value && !name.includes('.'));
  return plan.gate.map(({ run, call: { dir } }) => ({
    run: versionPrefix(plan, plans) + run,
    ...(dir === '.' ? {} : { dir }),
    ...(paths === undefined ? {} : { paths }),
    ...(own.length === 0 ? {} : { env: Object.fromEntries(own) }),
  }));
}

/** Puts a folder's own versions on PATH, for all its projects: Rails calls the Node of the package.json beside it. */
function versionPrefix({ dir }: ProjectPlan, plans: readonly ProjectPlan[]): string {
  return plans
    .filter(
      (plan) => plan.dir === dir && needsOwnVersion(plan, plans) && PRESETS.toolchains[plan.manager.toolchain]?.movable,
    )
    .map((plan) => `export PATH=${ownVersionFolder(plan)}/bin:$PATH && `)
    .join('');
}

function planNotes(plan: ProjectPlan, plans: readonly ProjectPlan[]): string[] {
  const { dir, manager, version, leftOut } = plan;
  const isUnmet = needsOwnVersion(plan, plans) && PRESETS.toolchains[manager.toolchain]?.movable === undefined;
  return [
    ...leftOut
      // The manager's own gate stands in for these.
      .filter(({ call }) => !call.program?.use_preset)
      .map(({ run, objection }) => `\`${oneLine(run, MAX_QUOTE_LENGTH)}\` is not in the gate: it ${objection}.`),
    ...(isUnmet
      ? [
          `${dir} asks for ${manager.toolchain} ${version.number}, and the image has ${mainVersion(manager.toolchain, plans)}.`,
        ]
      : []),
  ];
}

function migrationsIn(files: Files): string[] {
  const folders = files.own('*').flatMap((path) => MIGRATIONS.exec(path)?.[1] ?? []);
  const schemas = files.own('db/schema.rb', 'db/schema.sql', 'db/structure.sql', 'schema.prisma');
  return [...[...new Set(folders)].map((folder) => `${literal(folder)}/**`), ...schemas.map(literal)];
}
