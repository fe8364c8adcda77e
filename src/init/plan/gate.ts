import { posix } from 'node:path';
import { callsOf, type Job } from '../ci/job.js';
import { ciJobs } from '../ci/jobs.js';
import { hasMakeTarget } from '../commands/make.js';
import { wordsOf } from '../commands/shell.js';
import { allCalls, type Call, Tracer } from '../commands/trace.js';
import type { Manager, Role } from '../presets.js';
import { ownerOf, suitable } from '../projects.js';
import { hazardIn, type Installed, objectionTo } from './vet.js';

/** A call that bears on the gate, and why it cannot be in it, if so. */
export interface Picked {
  call: Call;
  /** As the gate would run it. */
  run: string;
  objection: string | null;
}

/** CI often installs these for itself, and the gate has no use for coverage. */
const COVERAGE_WRAPPER = /^(nyc|c8)( -\S+)* /;
const TASK_RUNNER = /^(poe|task|run-[sp]|npm-run-all2?|concurrently|turbo|lerna) /;
const WANTED: readonly Role[] = ['test', 'browser', 'prepare', 'check', 'build'];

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
  const guessed = guessedGate(installed);
  const isTest = ({ call }: Picked): boolean => call.role === 'test';
  // A job that is there to check has the last word on how a checker is called.
  const isRepeat = ({ call }: Picked): boolean =>
    call.program !== null && taken(checks).some((check) => check.call.program === call.program);
  const all = [
    ...fromJobs.filter((each) => !isTest(each) && !isRepeat(each)),
    ...checks,
    ...guessed.filter(({ call }) => !isKnown[call.role]),
    ...fromJobs.filter(isTest),
  ];
  const lastResort = taken(all, 'test').length === 0 ? guessed.filter(isTest) : [];
  // A command that is met twice keeps its first place.
  return [...all, ...lastResort].filter(
    (each, index, list) => list.findIndex((other) => isSame(other, each)) === index,
  );
}

/** Those that the gate can run, of one role if that is given. */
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

/** The project's gate commands among these calls. Of a script that cannot be run whole, the parts that can are taken. */
function pick(calls: readonly Call[], installed: Installed): Picked[] {
  const { project, projects, files } = installed;
  return calls.flatMap((call): Picked[] => {
    if (!call.standsAlone || !WANTED.includes(call.role)) return [];
    const owners = new Set(
      allCalls([call]).flatMap((each) => (each.role === call.role && (ownerOf(each, projects) ?? [])) || []),
    );
    if (owners.size > 0 && !owners.has(project)) return [];
    const objection = objectionTo(call, installed);
    if (owners.size > 1 && call.calls !== null) return pick(call.calls, installed);
    const whole = { call, run: commandFor(call, installed), objection };
    if (objection === null) return [whole];
    const parts = pick(call.calls ?? withoutHazard(), installed);
    return parts.some((part) => part.call.role === call.role && part.objection === null) ? parts : [whole];

    function withoutHazard(): Call[] {
      const removable = call.role === 'test' ? hazardIn(call)?.removable : undefined;
      if (removable === undefined || call.text.search(removable) < 0) return [];
      const text = [...call.assignments, call.text.replace(removable, '')].join(' ');
      return new Tracer(files).trace({ dir: call.dir, text }).map((each) => ({ ...each, isManaged: call.isManaged }));
    }
  });
}

/** Tests often need a tracked sample of settings copied to a place that git ignores. */
function asSettingsCopy(call: Call, { files }: Installed): Picked | null {
  const [program, from = '', to = '', ...more] = wordsOf(call.text);
  const sources =
    program === 'cp' && more.length === 0 && call.standsAlone ? files.find('.', posix.join(call.dir, from)) : [];
  const targets = sources.flatMap((path) => [to, posix.join(to, posix.basename(path))]);
  const isHarmless =
    files.hasFolder(call.dir) &&
    /^[\w.][\w./-]*$/.test(to) &&
    !targets.some((path) => files.has(posix.join(call.dir, path)));
  return sources.length > 0 && isHarmless
    ? { call: { ...call, role: 'prepare' }, run: call.text, objection: null }
    : null;
}

/** The command, started by the project's own manager whatever started it where it was found. */
function commandFor(call: Call, { project: { manager } }: Installed): string {
  const [text = '', unlaunched = ''] = [call.text, call.unlaunched].map((each) => each.replace(COVERAGE_WRAPPER, ''));
  const script = /^nr (.+)/.exec(text)?.[1];
  const start = needsExec(call, manager) ? [manager.exec, unlaunched] : [text];
  const words = script === undefined ? start : [manager.run, script];
  return [...call.assignments.filter((each) => !each.includes('$')), ...words].filter(Boolean).join(' ');
}

function needsExec({ text, unlaunched, program, calls, toolchain, isManaged }: Call, manager: Manager): boolean {
  if (text !== unlaunched || TASK_RUNNER.test(text)) return true;
  if (calls !== null) return manager.exec_scripts && toolchain === manager.toolchain;
  if (program === null) return isManaged;
  // A path such as bin/rspec or vendor/bin/pest says where the program is.
  return toolchain === manager.toolchain && !program.direct && !/^(\S*bin\/|composer )/.test(text);
}
