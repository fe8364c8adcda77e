import { posix } from 'node:path';
import { type Files, literal, upwardsFrom } from '../files.js';
import { PRESETS } from '../presets.js';
import type { ProjectPlan } from './project-plan.js';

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
