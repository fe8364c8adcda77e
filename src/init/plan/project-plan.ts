import { posix } from 'node:path';
import { shellWord } from '../../support/text.js';
import { allCallsIn, type Job } from '../ci/job.js';
import { ciJobs } from '../ci/jobs.js';
import { allCalls, type Call } from '../commands/trace.js';
import { type Files, literal, upwardsFrom } from '../files.js';
import { PRESETS } from '../presets.js';
import { findProjects, ownerOf, type Project, suitable } from '../projects.js';
import { gateOf, type Picked, taken } from './gate.js';
import { asSetupInstall, installsBuild, installsProject, requestedBy } from './pip.js';
import { isOnBookworm, type Version, versionOf } from './versions.js';
import { type Installed, programOf, undeclaredPackage } from './vet.js';

/** How to install and check one project. */
export interface ProjectPlan extends Project {
  version: Version;
  testJobs: Job[];
  /** Installs the manager itself. */
  toolSetup: string[];
  setup: SetupCommand[];
  gate: Picked[];
  leftOut: Picked[];
  packages: string[];
}

interface SetupCommand {
  run: string;
  dir: string;
}

/** A plan for each project that matters to the tests. */
export function planProjects(files: Files): ProjectPlan[] {
  const projects = findProjects(files);
  const plans = projects.map((project) => planOf(project, projects, files));
  const tested = plans.flatMap(({ testJobs }) => testJobs);
  const used = new Set(allCallsIn(tested).map((call) => ownerOf(call, projects)));
  // A package.json that only holds an editor's tools is not worth a toolchain.
  return plans.filter(
    ({ gate, leftOut }, index) => tested.length === 0 || gate.length + leftOut.length > 0 || used.has(projects[index]),
  );
}

export function inFolder({ run, dir }: SetupCommand): string {
  return dir === '.' ? run : `cd ${shellWord(dir.replace(/^-/, './-'))} && ${run}`;
}

function planOf(project: Project, projects: Project[], files: Files): ProjectPlan {
  const { dir, manager } = project;
  const testJobs = testJobsOf(project, projects, ciJobs(files));
  const preset = suitable(manager.setup, dir, files);
  const own = preset.map(({ run }) => ({ run, dir }));
  const installs = manager.installs_as_ci ? withInstallsOf(testJobs, own, files) : own;
  const declared = [
    ...manager.declares.flatMap((glob) => files.find(dir, glob)).map((path) => withoutScripts(files.text(path))),
    ...(manager.installs_as_ci ? installs.map((each) => requestedBy(each.run, each.dir, files)) : []),
  ].join('\n');
  const declaresPackages = manager.declares.length > 0 || manager.installs_as_ci;
  const installed: Installed = {
    files,
    project,
    projects,
    declared: declaresPackages ? declared : null,
    tools: toolsOf(testJobs),
  };
  const picked = gateOf(installed, testJobs);
  const calls = allCalls(taken(picked).map(({ call }) => call));
  const programs = calls.flatMap(({ program }) => program ?? []);
  const tests = manager.add === undefined ? [] : calls.filter(({ role }) => role === 'test');
  const tools = new Set(tests.flatMap((call) => undeclaredPackage(call, installed) ?? []));
  const toolchain = PRESETS.toolchains[manager.toolchain];
  if (toolchain === undefined) throw new Error(`The presets have no toolchain ${manager.toolchain}.`);
  // A version from before bookworm is a sign of CI that nobody has kept up.
  const tested = testJobs
    .flatMap(({ versions }) => toolchain.ci_names.flatMap((name) => versions[name] ?? []))
    .filter((version) => !/^\d/.test(version) || isOnBookworm(version.replace(/(\.x)+$/, ''), toolchain));
  const registries = [manager, ...preset, ...programs].flatMap((each) => each.registries);
  return {
    dir,
    manager: { ...manager, registries: [...new Set(registries)] },
    version: versionOf(toolchain, files, dir, tested),
    testJobs,
    toolSetup: manager.tool
      ? [manager.tool.install.replace('{version}', versionOf(manager.tool, files, dir).number)]
      : [],
    setup: [
      ...installs,
      ...(tools.size === 0 ? [] : [{ run: `${manager.add} ${[...tools].join(' ')}`, dir }]),
      ...calls.flatMap((call) => installed.tools.get(programOf(call)) ?? []).map((run) => ({ run, dir })),
      ...programs.flatMap(({ setup }) => (setup === undefined ? [] : { run: setup, dir })),
      ...calls.flatMap(compiling),
    ],
    gate: taken(picked),
    leftOut: picked.filter(({ objection }) => objection !== null),
    packages: [...toolchain.packages, ...programs.flatMap(({ packages }) => packages)],
  };
}

/** Otherwise each gate would compile every dependency again. Code that does not compile is for the gate to find. */
function compiling({ program, line, dir }: Call): SetupCommand[] {
  if (program?.compile === undefined || line.includes('$')) return [];
  return [{ run: `${line.replace(...program.compile)} || true`, dir }];
}

/** The likeliest job for each folder of the project in which tests are run. */
function testJobsOf(project: Project, projects: readonly Project[], jobs: readonly Job[]): Job[] {
  const isOwnTest = (call: Call): boolean => call.role === 'test' && ownerOf(call, projects) === project;
  const byFolder = new Map<string, Job>();
  for (const job of jobs) {
    const dir = allCallsIn([job]).find(isOwnTest)?.dir;
    if (dir !== undefined && !byFolder.has(dir) && !byFolder.has(project.dir)) byFolder.set(dir, job);
  }
  return [...byFolder.values()];
}

/** CI's own installs replace the guessed ones when they bring the project's dependencies, and else add to them. */
function withInstallsOf(jobs: readonly Job[], guessed: SetupCommand[], files: Files): SetupCommand[] {
  const calls = allCallsIn(jobs).filter(({ standsAlone }) => standsAlone);
  const installs = calls.flatMap((call) => {
    const run = asSetupInstall(call, files);
    return run === null ? [] : { run, dir: call.dir };
  });
  const isComplete = installs.some(({ run }) => installsProject(run)) && !calls.some(installsBuild);
  return isComplete ? installs : [...guessed, ...installs];
}

function toolsOf(jobs: readonly Job[]): Map<string, string> {
  const installs = allCallsIn(jobs).filter(({ line }) => !line.includes('$'));
  return new Map(
    installs.flatMap(({ line }) =>
      PRESETS.tool_installs.flatMap(({ match, before }) =>
        [...line.matchAll(match)].map(([, name = '']): [string, string] => [name, before + line]),
      ),
    ),
  );
}

/** A manifest's scripts name programs that its dependencies may not bring. */
function withoutScripts(manifest: string): string {
  return manifest.replace(/"scripts"\s*:\s*\{(?:"(?:\\.|[^"\\])*"|[^"}])*\}/, '');
}

/** The files whose change selects a project's commands. Undefined for all of them. */
export function pathsOf(
  { dir, manager }: ProjectPlan,
  all: readonly ProjectPlan[],
  files: Files,
): string[] | undefined {
  if (dir !== '.') return all.every((other) => other.dir === dir) ? undefined : [`${literal(dir)}/**`];
  const foreign = all
    .filter((other) => other.manager.toolchain !== manager.toolchain)
    .flatMap((other) => foldersOf(other, files));
  if (foreign.length === 0 || foreign.includes('.')) return undefined;
  // Everything but the other toolchains' folders. A glob cannot say "but", so this lists what is beside them.
  const above = [...new Set(foreign.flatMap(upwardsFrom))].filter(
    (folder) => !upwardsFrom(folder).some((each) => foreign.includes(each)),
  );
  const branches = [...new Set(files.paths.flatMap((path) => upwardsFrom(posix.dirname(path))))].filter(
    (folder) => above.includes(posix.dirname(folder)) && !above.includes(folder) && !foreign.includes(folder),
  );
  const beside = [
    ...above.map((folder) => posix.join(literal(folder), '*')),
    ...branches.map((folder) => `${literal(folder)}/**`),
  ];
  return [...new Set([...beside, ...(PRESETS.toolchains[manager.toolchain]?.paths ?? [])])];
}

/** A workspace at the top that has no gate stands for its members, so that a change there shows as unverified. */
function foldersOf({ dir, manager, gate }: ProjectPlan, files: Files): string[] {
  if (dir !== '.' || gate.length > 0) return [dir];
  return files
    .own(...manager.manifests)
    .map((path) => posix.dirname(path))
    .filter((folder) => folder !== '.');
}
