import type { GateConfig } from './config.js';

/** The commands for a task's platform prefix, which is empty when the task has none. */
export function commandsFor(gate: GateConfig, platform: string): string[] {
  return gate.commands[Object.hasOwn(gate.commands, platform) ? platform : '*'] ?? [];
}
