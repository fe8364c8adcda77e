import { type Files, folderAt } from '../files.js';
import { PRESETS, type Program, type Role } from '../presets.js';
import { makeTargets } from './make.js';
import { justRecipes, manifestTasks, shellScripts } from './other-scripts.js';
import { packageScripts, scriptLists } from './package-scripts.js';
import {
  expand,
  expandCommand,
  parseShell,
  type Script,
  type ScriptResolver,
  type ShellCommand,
  wordsOf,
} from './shell.js';

/** A command, with the commands that it runs in turn where it names a script or a make target. */
export interface Call extends ShellCommand {
  dir: string;
  /** `text` without a launcher such as `npx` or `uv run`. */
  unlaunched: string;
  /** The form that presets match: `pytest -q` for `uv run python -m pytest -q`. */
  line: string;
  program: Program | null;
  /** What it is for: the role of highest priority among the calls below it, or else its own. */
  role: Role;
  toolchain: string | null;
  /** A package manager runs it, with the project's dependencies on PATH. */
  isManaged: boolean;
  /** Null for a program. */
  calls: Call[] | null;
}

interface Scope {
  variables: Readonly<Record<string, string>>;
  isManaged: boolean;
  /** The commands that led here, against loops. */
  trail: readonly string[];
}

const RESOLVERS: ScriptResolver[] = [
  packageScripts,
  scriptLists,
  manifestTasks,
  makeTargets,
  justRecipes,
  shellScripts,
];
const BY_PRIORITY: Role[] = ['test', 'browser', 'prepare', 'check', 'build', 'install', 'other'];
/** Make targets can need each other in so many ways that following them all would not end. */
const MAX_CALLS = 5000;
const MAX_DEPTH = 20;

/** Follows scripts down to the programs that they run. Nothing is run. */
export class Tracer {
  readonly #files: Files;
  #calls = 0;

  constructor(files: Files) {
    this.#files = files;
  }

  trace(script: Script, variables: Scope['variables'] = {}): Call[] {
    return this.#script(script, { variables, isManaged: false, trail: [] });
  }

  #script({ dir: start, text: source }: Script, scope: Scope): Call[] {
    const variables = { ...scope.variables };
    let dir = start;
    return parseShell(source).flatMap((command) => {
      const text = expandCommand(command.text, variables)
        .replace(/ ""(?= |$)/g, '')
        .trim();
      const [first, argument = '.'] = wordsOf(text);
      if (first === 'cd' || first === 'pushd') {
        // A script that changes to a folder which it works out mostly means the one that it is called from.
        if (!argument.includes('$')) dir = folderAt(dir, argument);
        return [];
      }
      if (first === 'popd') dir = start;
      if (first !== undefined) return this.#call({ ...command, text }, dir, { ...scope, variables });
      for (const [name = '', value = ''] of command.assignments.map((each) => each.split(/=(.*)/s))) {
        if (command.standsAlone || !(name in variables)) variables[name] = expand(wordsOf(value)[0] ?? '', variables);
      }
      return [];
    });
  }

  #call(command: ShellCommand, dir: string, scope: Scope): Call {
    const { launchers, spellings, programs, script_names } = PRESETS;
    const unlaunched = launchers.reduce((text, launcher) => text.replace(launcher, ''), command.text);
    const line = spellings.reduce((text, { match, as }) => text.replace(match, as), unlaunched);
    const program = programs.find(({ match }) => line.search(match) >= 0) ?? null;
    this.#calls += 1;
    const place = `${dir} ${line}`;
    const isOpen =
      !program?.use_preset && this.#calls < MAX_CALLS && scope.trail.length < MAX_DEPTH && !scope.trail.includes(place);
    const target = (isOpen ? [command.text, unlaunched, line] : [])
      .flatMap((text) => RESOLVERS.flatMap((follow) => follow(text, dir, this.#files) ?? []))
      .at(0);
    const own = { ...command, dir, unlaunched, line, isManaged: scope.isManaged };
    if (target === undefined) {
      // `yarn eslint .` runs a dependency's program when there is no such script.
      const bare = program === null ? /^(?:yarn|pnpm|bun)(?: run)? (\w.*)/.exec(line)?.[1] : undefined;
      if (bare !== undefined) return { ...this.#call({ ...command, text: `npx ${bare}` }, dir, scope), ...command };
      return { ...own, program, role: program?.role ?? 'other', toolchain: program?.toolchain ?? null, calls: null };
    }
    const inner = {
      ...scope,
      isManaged: scope.isManaged || target.toolchain !== undefined,
      trail: [...scope.trail, place],
    };
    const calls = target.scripts.flatMap((script) => this.#script(script, inner));
    const found = BY_PRIORITY.find((role) => calls.some((call) => call.role === role)) ?? 'other';
    const named = script_names.find(({ match }) => (target.name ?? '').search(match) >= 0)?.role;
    const role = named === undefined || (/^(test|browser)$/.test(found) && named !== 'browser') ? found : named;
    const leading = calls.find((call) => call.role === role && call.toolchain !== null);
    const toolchain = target.toolchain ?? (leading ?? calls.find((call) => call.toolchain !== null))?.toolchain ?? null;
    return { ...own, program, role, toolchain, calls };
  }
}

/** These calls and all below them, in the order in which they start. */
export function allCalls(calls: readonly Call[]): Call[] {
  return calls.flatMap((call) => [call, ...allCalls(call.calls ?? [])]);
}
