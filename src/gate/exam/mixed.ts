import { type Overlay, PILOT_IDENTITY } from '../../git/hub.js';
import { type CommandPlan, type GateDeps, type RecordedRun, runGateCommands } from '../run-gate-commands.js';
import type { ExamDeps } from './scope.js';

// A test that meets code which it was not written for may wait for ever, and must not cost all of `limits.gate`.
const SLOWDOWN = 3;
const GRACE_MS = 30_000;

/** Runs commands on a commit with some files laid over it. `after` is the task's tree, whose setup may serve. */
export async function runOnMixed(
  commit: string,
  files: readonly Overlay[],
  commandPlan: CommandPlan,
  deps: GateDeps & Pick<ExamDeps, 'after' | 'durations'>,
): Promise<RecordedRun[]> {
  const { hub, earlier, after } = deps;
  const mixed = await hub.commit(await hub.overlay(commit, files), commit, 'A mixed tree', PILOT_IDENTITY);
  const timeLimits = new Map([...deps.durations].map(([label, took]) => [label, SLOWDOWN * took + GRACE_MS]));
  return runGateCommands(
    mixed,
    { ...commandPlan, timeLimits, warmWith: after },
    { ...deps, earlier: [...earlier, after] },
  );
}
