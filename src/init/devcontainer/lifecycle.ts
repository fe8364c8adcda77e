import { asTable, type Table } from '../../config/unchecked.js';
import { oneLine, shellWord } from '../../support/text.js';
import { allCalls, type Call, Tracer } from '../commands/trace.js';
import type { Files } from '../files.js';
import { asSetupInstall } from '../plan/pip.js';
import { inFolder } from '../plan/project-plan.js';
import { hazardIn, MAX_QUOTE_LENGTH, programOf } from '../plan/vet.js';
import { ownerOf, type Project } from '../projects.js';

export interface Lifecycle {
  setup: string[];
  /** Commands that fill a service. Services start empty in each gate, so these run there. */
  prepare: string[];
  notes: string[];
}

interface LifecycleContext {
  files: Files;
  projects: readonly Project[];
  /** Rewrites the workspace's path. */
  inClone(text: string): string;
  /** Whether the sandbox will lack a program that the presets do not know. */
  lacks(program: string): boolean;
}

const ON_CREATION = ['onCreateCommand', 'updateContentCommand', 'postCreateCommand'];
const ON_START = ['postStartCommand', 'postAttachCommand'];

/** Shell whose commands depend on one another, or that a split would change. */
const INSEPARABLE = /[$>]|\b(export|source)\b|(^|[;&] *)\. /;

/** Sorts a devcontainer's commands into those for setup, those for the gate, and those that a sandbox cannot run. */
export function lifecycleOf(spec: Table, context: LifecycleContext): Lifecycle {
  const lifecycle: Lifecycle = { setup: [], prepare: [], notes: [] };
  for (const key of [...ON_CREATION, ...ON_START]) {
    for (const { run, calls } of commandsIn(spec[key]).flatMap((text) =>
      partsOf(context.inClone(text), key, context),
    )) {
      const objection = run.includes('${local') ? 'refers to your machine' : objectionTo(calls, key, context);
      if (objection !== null)
        lifecycle.notes.push(`${key}'s \`${oneLine(run, MAX_QUOTE_LENGTH)}\` was left out: it ${objection}.`);
      else lifecycle[calls.some(({ role }) => role === 'prepare') ? 'prepare' : 'setup'].push(run);
    }
  }
  return lifecycle;
}

/** A command is a line for the shell, a list of words, or a table of either. */
function commandsIn(given: unknown): string[] {
  if (typeof given === 'string') return given.trim() === '' ? [] : [given];
  if (Array.isArray(given)) return commandsIn(given.map((word) => shellWord(String(word))).join(' '));
  return Object.values(asTable(given)).flatMap(commandsIn);
}

/** A chain stays as it was written, unless its commands have to go different ways. */
function partsOf(text: string, key: string, context: LifecycleContext): { run: string; calls: Call[] }[] {
  const { files, projects } = context;
  const calls = new Tracer(files).trace({ dir: '.', text });
  const isInSetupAlready = (call: Call): boolean => {
    const { called_as, installs_as_ci } = ownerOf(call, projects)?.manager ?? {};
    return call.role === 'install' && called_as !== undefined && !installs_as_ci && call.line.search(called_as) >= 0;
  };
  const isSpecial = (call: Call): boolean =>
    call.role === 'prepare' ||
    isInSetupAlready(call) ||
    asSetupInstall(call, files) !== null ||
    objectionTo([call], key, context) !== null;
  if (INSEPARABLE.test(text) || !calls.every(({ standsAlone }) => standsAlone) || !calls.some(isSpecial))
    return [{ run: text, calls }];
  return calls
    .filter((call) => !isInSetupAlready(call))
    .map((call) => {
      const run = asSetupInstall(call, files) ?? [...call.assignments, call.text].join(' ');
      return { run: inFolder({ run, dir: call.dir }), calls: [call] };
    });
}

function objectionTo(calls: readonly Call[], key: string, { lacks }: LifecycleContext): string | null {
  const all = allCalls(calls);
  const hazard = calls.flatMap((call) => hazardIn(call) ?? [])[0];
  if (hazard !== undefined) return hazard.reason;
  if (all.some(({ line }) => /^(pre-commit|prek|lefthook) install|^git config/.test(line)))
    return 'sets up git for a person';
  const isSureToEnd = calls.every(({ role }) => role === 'prepare' || role === 'install');
  if (ON_START.includes(key) && !isSureToEnd) return 'is for each start of an editor, and may never end';
  const unknown = all.filter(({ program, calls, isManaged }) => program === null && calls === null && !isManaged);
  const missing = unknown.map(programOf).find(lacks);
  return missing === undefined ? null : `needs ${missing}, which the image lacks`;
}
