export interface GateCommand {
  run: string;
  /** Globs, of which a changed path must match one. Empty means always. */
  paths: string[];
  dir: string | null;
  env: Record<string, string>;
  /** It runs once, at the plan's end. */
  final: boolean;
}

/** The commands for a task's platform prefix, which is empty when the task has none. */
export function commandsFor(gate: { commands: Record<string, GateCommand[]> }, platform: string): GateCommand[] {
  return gate.commands[Object.hasOwn(gate.commands, platform) ? platform : '*'] ?? [];
}

export function plainCommand(run: string): GateCommand {
  return { run, paths: [], dir: null, env: {}, final: false };
}
