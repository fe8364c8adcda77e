import type { GateCommand, GateConfig } from '../config/config.js';
import { commandsFor, plainCommand } from '../config/gate-commands.js';
import { globMatcher } from '../config/patterns.js';
import type { PlanTask } from '../core/format/tasks.js';
import type { Change } from '../git/diff.js';

/** Every command that these tasks' gates may run, whatever they change. */
export function possibleCommands(
  gate: GateConfig,
  tasks: readonly Pick<PlanTask, 'platform' | 'verify'>[],
): GateCommand[] {
  const all = tasks.flatMap(({ platform, verify }) => [...commandsFor(gate, platform), ...verify.map(plainCommand)]);
  return [...new Map(all.map((command) => [JSON.stringify(Object.entries(command).sort()), command])).values()];
}

export function selectedBy({ paths }: GateCommand, changed: readonly string[]): boolean {
  return paths.length === 0 || changed.some(globMatcher(paths));
}

/** The changed files that none of these commands answers for. */
export function uncovered({ files }: Change, commands: readonly GateCommand[]): string[] {
  if (commands.some(({ paths }) => paths.length === 0)) return [];
  const isCovered = globMatcher(commands.flatMap(({ paths }) => paths));
  return files.map(({ path }) => path).filter((path) => !isCovered(path));
}
