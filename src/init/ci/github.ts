import { posix } from 'node:path';
import { asList, asTable, type Table } from '../../config/unchecked.js';
import { Tracer } from '../commands/trace.js';
import { type Files, folderAt } from '../files.js';
import { plainVariables, readService, withInnerAddresses, withInnerPorts } from '../services/read.js';
import { interpolate, mayRun } from './expressions.js';
import type { Job } from './job.js';

/** What expressions see when a change is checked. `event_name` is left open: a push and a pull request both count. */
const ORDINARY_RUN = { runner: { os: 'Linux' }, github: { workspace: '$GITHUB_WORKSPACE', ref_type: 'branch' } };
const ONLY_ON_OCCASION = /^(?!.*(\|\||!)).*(refs\/tags|== *'(schedule|workflow_dispatch|release)'|\.merged|\.labels)/s;

/** Values that stand for another system, a cross build or a toolchain that is not released. */
const UNUSUAL =
  /windows|mac-?os|darwin|nightly|beta|canary|head|pypy|jruby|truffle|graal|msrv|minimal|lowest|-dev|\dt"|arm|aarch|i686|musl|wasm|cross":true|experimental":true/i;

export function gitHubJobs(files: Files): Job[] {
  return files.find('.', '.github/workflows/*.y*ml').flatMap((file) => {
    const workflow = files.table(file);
    if (!checksChanges(workflow.on)) return [];
    return Object.entries(asTable(workflow.jobs)).flatMap(
      ([name, job]) => readJob({ file, name, workflow, job: asTable(job) }, files) ?? [],
    );
  });
}

function checksChanges(on: unknown): boolean {
  const events = typeof on === 'string' || Array.isArray(on) ? [on].flat() : Object.keys(asTable(on));
  const { tags, branches } = asTable(asTable(on).push);
  return (
    on === undefined ||
    events.some((event) => /^(pull_request|merge_group|workflow_call)$/.test(event)) ||
    (events.includes('push') && (tags === undefined || branches !== undefined))
  );
}

function readJob(
  { file, name, workflow, job }: { file: string; name: string; workflow: Table; job: Table },
  files: Files,
): Job | null {
  const { matrix } = asTable(job.strategy);
  const context: Table = { ...ORDINARY_RUN, matrix: usualEntry(matrix) };
  const variablesOf = (scope: Table): Record<string, string> => plainVariables(filledIn(scope.env, context));
  context.env = variablesOf(workflow);
  const env = { ...variablesOf(workflow), ...variablesOf(job) };
  context.env = env;
  const runs = ({ if: condition, 'continue-on-error': mayFail }: Table): boolean =>
    mayRun(condition, context) && !ONLY_ON_OCCASION.test(String(condition)) && mayFail !== true;
  const written = asList(job.steps)
    .flatMap((step) => inlined(asTable(step), files))
    .filter(runs);
  const steps = written.map((step) => asTable(filledIn(step, context)));
  const isElsewhere = /windows|mac-?os/i.test(JSON.stringify(filledIn(job['runs-on'] ?? '', context)));
  // Such a job tests another project against this one.
  const checksOutOther = steps.some(
    ({ uses, with: inputs }) => /checkout/.test(String(uses)) && asTable(inputs).repository,
  );
  if (!runs(job) || isElsewhere || checksOutOther) return null;

  const defaults = Object.assign({}, ...[workflow, job].map((scope) => asTable(asTable(scope.defaults).run)));
  const tracer = new Tracer(files);
  const given = Object.entries(asTable(filledIn(job.services, context))).map(([name, entry]) => ({
    name,
    service: readService(name, entry),
  }));
  const services = given.flatMap(({ service }) => service ?? []);
  return {
    file,
    name,
    env,
    steps: steps.flatMap((step) => {
      const { run, shell, 'working-directory': folder = '.' } = { ...asTable(filledIn(defaults, context)), ...step };
      if (typeof run !== 'string' || /^(pwsh|powershell|python|cmd|node)/.test(String(shell))) return [];
      // A folder that only a real run knows is where the repository was checked out.
      const inside = String(folder).replace(/^\$GITHUB_WORKSPACE/, '.');
      const dir = inside.includes('$') ? '.' : folderAt('.', inside);
      const own = plainVariables(step.env);
      const variables = {
        GITHUB_WORKSPACE: posix.relative(dir, '.') || '.',
        ...withInnerPorts({ ...env, ...own }, services),
      };
      return { env: own, calls: tracer.trace({ dir, text: withInnerAddresses(run, services) }, variables) };
    }),
    services,
    unread: given.flatMap(({ name, service }) => (service === null ? name : [])),
    actions: [job, ...steps].flatMap(({ uses }) => (typeof uses === 'string' ? uses : [])),
    versions: Object.fromEntries(written.flatMap((step) => versionsIn(step, matrix, context))),
  };
}

/** The steps of one of the repository's own composite actions, in place of the step that uses it. */
function inlined(step: Table, files: Files): Table[] {
  const [path] = String(step.uses).startsWith('./') ? files.find(folderAt('.', String(step.uses)), 'action.y*ml') : [];
  return path === undefined ? [step] : asList(files.valueAt(path, 'runs.steps')).map(asTable);
}

/** From inputs such as `node-version`, and from the way that Rust's actions name a toolchain. */
function versionsIn({ uses, with: inputs }: Table, matrix: unknown, context: Table): [string, string[]][] {
  const { toolchain = /rust-toolchain@(.+)/.exec(String(uses))?.[1], ...others } = asTable(inputs);
  return Object.entries({ ...others, 'rust-version': toolchain }).flatMap(([key, value]) => {
    const name = /^(\w+)-version$/.exec(key)?.[1];
    if (name === undefined || value === undefined) return [];
    const axis = /^\$\{\{\s*matrix\.([\w-]+)\s*\}\}$/.exec(String(value))?.[1];
    const values = axis === undefined ? interpolate(String(value), context).split('\n') : valuesOf(axis, matrix);
    return [[name, values.map(String)]];
  });
}

function filledIn(value: unknown, context: Table): unknown {
  if (typeof value === 'string') return interpolate(value, context);
  if (Array.isArray(value)) return value.map((each) => filledIn(each, context));
  if (typeof value !== 'object' || value === null) return value === null ? '' : value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, filledIn(each, context)]));
}

/** The entry of a GitHub matrix that is most like a sandbox. Null when only a real run knows the matrix. */
function usualEntry(given: unknown): Table | null {
  if (typeof given === 'string') return null;
  const { include, exclude: _, ...axes } = asTable(given);
  if (Object.values(axes).some((values) => !Array.isArray(values))) return null;
  const entry = Object.fromEntries(Object.entries(axes).map(([key, values]) => [key, usualValue(asList(values))]));
  const extras = asList(include).map(asTable);
  if (Object.keys(entry).length === 0) return asTable(usualValue(extras));
  const fits = (extra: Table): boolean =>
    Object.keys(entry).every((key) => !(key in extra) || extra[key] === entry[key]);
  return Object.assign({}, ...extras.filter(fits), entry);
}

/** Every value that a matrix gives this key. */
function valuesOf(key: string, given: unknown): unknown[] {
  const matrix = asTable(given);
  return [...asList(matrix[key]), ...asList(matrix.include).flatMap((extra) => asTable(extra)[key] ?? [])];
}

/** Versions are mostly listed oldest first, and other values with the plainest first. */
function usualValue(values: unknown[]): unknown {
  const usual = values.filter((value) => !UNUSUAL.test(JSON.stringify(value)));
  const areVersions = usual.every((value) => /^(\w+:)?\d/.test(String(value)));
  return usual.at(areVersions ? -1 : 0) ?? values[0];
}
