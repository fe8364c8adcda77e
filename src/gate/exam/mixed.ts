import { type Overlay, PILOT_IDENTITY } from '../../git/hub.js';
import { type CommandPlan, type GateDeps, type RecordedRun, runGateCommands } from '../run-gate-commands.js';

/** Runs commands on a commit with some files laid over it. `after` is the task's tree, whose setup may serve. */
export async function runOnMixed(
  commit: string,
  files: readonly Overlay[],
  commandPlan: CommandPlan,
  deps: GateDeps & { after: string },
): Promise<RecordedRun[]> {
  const { hub, earlier, after } = deps;
  const mixed = await hub.commit(await hub.overlay(commit, files), commit, 'A mixed tree', PILOT_IDENTITY);
  return runGateCommands(mixed, { ...commandPlan, warmWith: after }, { ...deps, earlier: [...earlier, after] });
}
