import type { GateCommand, GateConfig } from './config.js';

/** The commands for a task's platform prefix, which is empty when the task has none. */
export function commandsFor(gate: GateConfig, platform: string): GateCommand[] {
  return gate.commands[Object.hasOwn(gate.commands, platform) ? platform : '*'] ?? [];
}

export function plainCommand(run: string): GateCommand {
  return { run, paths: [], dir: null, env: {}, final: false };
}
