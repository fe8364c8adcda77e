import { posix } from 'node:path';
import { globMatcher } from '../config/patterns.js';
import { asList } from '../config/unchecked.js';
import { shellWord } from '../support/text.js';
import { allCallsIn } from './ci/job.js';
import { ciJobs } from './ci/jobs.js';
import { scriptsIn } from './commands/package-scripts.js';
import type { Call } from './commands/trace.js';
import { type Files, upwardsFrom } from './files.js';
import { type Command, type Commands, type Condition, type Manager, PRESETS } from './presets.js';

/** A folder that one package manager looks after. */
export interface Project {
  dir: string;
  manager: Manager;
}

/** Folders whose manifests are for trying or showing the project, not for testing it. */
const IRRELEVANT = /(^|\/)(\.[^/]+|docs?|playgrounds?|fuzz|bench(es|marks?)?|_[^/]+|e2e)(\/|$)/;

export function findProjects(files: Files): Project[] {
  const { managers } = PRESETS;
  const dirs = new Set(files.own(...managers.flatMap(({ manifests }) => manifests)).map((path) => posix.dirname(path)));
  const projects: Project[] = [];
  for (const dir of [...dirs].filter((each) => !IRRELEVANT.test(each))) {
    for (const toolchain of new Set(managers.map((manager) => manager.toolchain))) {
      const manager = managerOf(dir, toolchain, files);
      if (manager === undefined) continue;
      const above = projects.filter(
        (other) => other.manager.toolchain === toolchain && upwardsFrom(dir).includes(other.dir),
      );
      const isStandalone = hasAny(manager.locks, dir, files) && !above.some((other) => hasMember(other, dir, files));
      if (above.length === 0 || isStandalone) projects.push({ dir, manager });
    }
  }
  return projects;
}

/** The project that a command works on: the nearest of its toolchain. */
export function ownerOf({ dir, toolchain }: Call, projects: readonly Project[]): Project | undefined {
  const related = projects.filter(({ manager }) => manager.toolchain === toolchain);
  return upwardsFrom(dir).flatMap((folder) => related.filter((project) => project.dir === folder))[0];
}

/** Those of a preset's commands that suit the folder. */
export function suitable(commands: Commands, dir: string, files: Files): Command[] {
  return commands.flatMap((entry) => {
    const choices = 'first' in entry ? entry.first : [entry];
    const command = choices.find((choice) => holds(choice, dir, files));
    if (command?.file === undefined) return command ?? [];
    const [path = ''] = files.find(dir, command.file).sort((a, b) => a.length - b.length);
    return { ...command, run: command.run.replace('{file}', () => shellWord(posix.relative(dir, path))) };
  });
}

export function notesOn({ dir, manager }: Project, files: Files): string[] {
  return manager.notes.filter((note) => holds(note, dir, files)).map(({ text }) => text);
}

function managerOf(dir: string, toolchain: string, files: Files): Manager | undefined {
  const candidates = PRESETS.managers.filter(
    ({ manifests, when, ...each }) =>
      each.toolchain === toolchain &&
      hasAny(manifests, dir, files) &&
      (when.length === 0 || when.some((condition) => holds(condition, dir, files))),
  );
  return candidates.find(({ called_as: ci }) => ci !== undefined && holds({ ci }, dir, files)) ?? candidates[0];
}

function hasAny(names: readonly string[], dir: string, files: Files): boolean {
  return names.some((name) => files.find(dir, name).length > 0);
}

function hasMember({ dir: top, manager }: Project, dir: string, files: Files): boolean {
  const globs = manager.members
    .flatMap(({ file, key }) => asList(files.valueAt(posix.join(top, file), key)))
    .map((glob) => String(glob).replace(/^(!?)\.\/|\/$/g, '$1'));
  const matches = (list: string[]): boolean => globMatcher(list.filter(Boolean))(posix.relative(top, dir));
  return matches(globs) && !matches(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
}

function holds({ file, holds: pattern, script, ci }: Condition, dir: string, files: Files): boolean {
  if (script !== undefined) {
    const body = scriptsIn(dir, files)[script];
    // `npm init` writes a test script that only fails.
    if (typeof body !== 'string' || body.includes('no test specified')) return false;
  }
  if (ci !== undefined) {
    const calls = allCallsIn(ciJobs(files)).filter((call) => call.dir === dir);
    if (!calls.some(({ text, line }) => `${text}\n${line}`.search(ci) >= 0)) return false;
  }
  if (file === undefined) return true;
  return files.find(dir, file).some((path) => pattern === undefined || files.text(path).search(pattern) >= 0);
}
