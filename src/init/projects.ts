import { posix } from 'node:path';
import { asTable } from '../config/unchecked.js';
import { type Files, upwardsFrom } from './files.js';
import type { Commands, Condition, Manager, Presets } from './presets.js';

/** A folder that one package manager looks after. */
export interface Project {
  dir: string;
  manager: Manager;
}

export function findProjects(files: Files, { managers }: Presets): Project[] {
  const dirs = new Set(files.own(...managers.flatMap(({ manifests }) => manifests)).map((path) => posix.dirname(path)));
  const projects: Project[] = [];
  for (const dir of [...dirs].filter((each) => !/(^|\/)(\.[^/]+|docs?)(\/|$)/.test(each))) {
    const has = (names: readonly string[]): boolean => names.some((name) => files.find(dir, name).length > 0);
    for (const toolchain of new Set(managers.map((manager) => manager.toolchain))) {
      const manager = managers.find(
        ({ manifests, when, ...each }) =>
          each.toolchain === toolchain &&
          has(manifests) &&
          (when.length === 0 || when.some((condition) => holds(condition, files, dir))),
      );
      const isBelowKin = projects.some(
        (other) => other.manager.toolchain === toolchain && upwardsFrom(dir).includes(other.dir),
      );
      if (manager !== undefined && (!isBelowKin || has(manager.locks))) projects.push({ dir, manager });
    }
  }
  return projects;
}

/** Those of a preset's commands that suit the folder. */
export function suitable(commands: Commands, files: Files, dir: string): string[] {
  return commands.flatMap((entry) => {
    const choices = 'first' in entry ? entry.first : [entry];
    return choices.find((choice) => holds(choice, files, dir))?.run ?? [];
  });
}

export function notesOn({ dir, manager }: Project, files: Files): string[] {
  return manager.notes.filter((note) => holds(note, files, dir)).map(({ text }) => text);
}

function holds({ file, holds: pattern, script }: Condition, files: Files, dir: string): boolean {
  if (script !== undefined) {
    const body = asTable(files.table(posix.join(dir, 'package.json')).scripts)[script];
    // `npm init` writes a test script that only fails.
    if (typeof body !== 'string' || body.includes('no test specified')) return false;
  }
  if (file === undefined) return true;
  return files.find(dir, file).some((path) => pattern === undefined || files.text(path).search(pattern) >= 0);
}
