import { callsOf, type Job } from '../ci/job.js';
import { ciJobs } from '../ci/jobs.js';
import { hasMakeTarget } from '../commands/make.js';
import { type Call, Tracer } from '../commands/trace.js';
import type { Role } from '../presets.js';
import { ownerOf, suitable } from '../projects.js';
import { asSettingsCopy, type Picked, pick } from './pick.js';
import type { Installed } from './vet.js';

/** A project's gate: what its CI runs, or else its scripts and Makefile, or else what its files suggest. */
export function gateOf(installed: Installed, testJobs: readonly Job[]): Picked[] {
  const { project, projects, files } = installed;
  const fromJobs = project.manager.own_gate_only ? [] : testJobs.flatMap((job) => pickFromTestJob(job, installed));
  const checks = (project.manager.own_gate_only ? [] : ciJobs(files))
    .filter((job) => !testJobs.includes(job) && isCheckJob(job))
    .flatMap((job) => pick(callsOf(job), installed))
    .filter(({ call }) => call.role === 'check' && ownerOf(call, projects) === project);
  // The first test command is the main one. Without it, the others may cover very little.
  const main = fromJobs.find(({ call }) => call.role === 'test' || call.role === 'browser');
  const isKnown: Partial<Record<Role, boolean>> = {
    test: main?.objection === null,
    check: testJobs.length > 0 || checks.length > 0,
    build: fromJobs.length > 0,
    prepare: taken(fromJobs, 'prepare').length > 0,
  };
  const guessed = guessedGate(installed).filter(({ call }) => !isKnown[call.role]);
  const isTest = ({ call }: Picked): boolean => call.role === 'test';
  // A job that is there to check has the last word on how a checker is called.
  const isRepeat = ({ call }: Picked): boolean =>
    call.program !== null && taken(checks).some((check) => check.call.program === call.program);
  const all = [
    ...fromJobs.filter((each) => !isTest(each) && !isRepeat(each)),
    ...checks,
    ...guessed,
    ...fromJobs.filter(isTest),
  ];
  const lastResort = taken(all, 'test').length === 0 ? guessedGate(installed).filter(isTest) : [];
  // A command that is met twice keeps its first place.
  return [...all, ...lastResort].filter(
    (each, index, list) => list.findIndex((other) => isSame(other, each)) === index,
  );
}

export function taken(picked: readonly Picked[], role?: Role): Picked[] {
  return picked.filter(({ call, objection }) => objection === null && (role === undefined || call.role === role));
}

function isSame(a: Picked, b: Picked): boolean {
  const spelled = ({ call }: Picked): string =>
    [call.dir, ...call.assignments, call.line.replace(/^(nr|(npm|pnpm|yarn|bun)( run)?) /, '')].join(' ');
  return spelled(a) === spelled(b) && a.objection === b.objection;
}

/** What prepares the tests is taken whichever toolchain it belongs to, but only if it comes before them. */
function pickFromTestJob(job: Job, installed: Installed): Picked[] {
  const all = callsOf(job).flatMap((call) => asSettingsCopy(call, installed) ?? pick([call], installed));
  const lastTest = all.findLastIndex(({ call }) => call.role === 'test');
  return all.filter(({ call }, index) => index <= lastTest || call.role === 'check' || call.role === 'browser');
}

/** A job with services or another toolchain's release has more around it than a sandbox would. */
function isCheckJob(job: Job): boolean {
  const isUnreleased = Object.values(job.versions).some((versions) =>
    versions.every((each) => /nightly|beta|clippy/.test(each)),
  );
  const isTesting = callsOf(job).some(({ role }) => /^(test|browser|prepare)$/.test(role));
  return job.services.length === 0 && !isUnreleased && !isTesting;
}

function guessedGate(installed: Installed): Picked[] {
  const { project, files } = installed;
  const { dir, manager } = project;
  const trace = (text: string): Call[] => new Tracer(files).trace({ dir, text });
  const preset = suitable(manager.gate, dir, files).flatMap(({ run }) =>
    // A preset is written for a sandbox, so only a script behind it needs vetting.
    trace(run).flatMap((call) => (call.calls === null ? { call, run, objection: null } : pick([call], installed))),
  );
  const targets = manager.own_gate_only ? [] : ['lint', 'test'].filter((name) => hasMakeTarget(name, dir, files));
  const made = taken(targets.flatMap((name) => pick(trace(`make ${name}`), installed))).filter(
    ({ call }) => call.toolchain === manager.toolchain || call.role === 'prepare',
  );
  // A package's own script outranks a make target, which outranks a guess.
  const hasScript = (role: Role): boolean => taken(preset, role).some(({ call }) => call.calls !== null);
  const fromMake = made.filter(({ call }) => !hasScript(call.role));
  const all = [...preset.filter(({ call }) => taken(fromMake, call.role).length === 0), ...fromMake];
  return all.toSorted((a, b) => Number(a.call.role === 'test') - Number(b.call.role === 'test'));
}
