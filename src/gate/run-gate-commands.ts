import { randomUUID } from 'node:crypto';
import type { CommandRun } from '../core/format/records.js';
import { blocks, hasFailed } from '../core/state/command-results.js';
import type { Sandbox, Snapshot } from '../sandbox/sandbox.js';
import { Clone } from './clone.js';
import { type CommandRunner, type Launcher, labelOf, type ProjectCommand } from './commands.js';
import { runInFreshClone } from './fresh-clone.js';
import { SetupFailed, type SnapshotSources, snapshotsFor } from './snapshots.js';

export interface GateDeps extends SnapshotSources {
  /** The gated trees that the work builds on, the oldest first. */
  earlier: readonly string[];
  withSandbox<T>(
    snapshot: Snapshot,
    use: (sandbox: Sandbox) => Promise<T>,
    warm: (sandbox: Sandbox) => Promise<unknown>,
  ): Promise<T>;
  /** Called when the sandbox is ready, and pilot has nothing to do but wait for the commands. */
  onWaiting?(): void;
}

interface CommandPlan {
  commands: readonly ProjectCommand[];
  /** The labels of commands whose failure holds nothing up. */
  excused: readonly string[];
  /** Whether a failure is run once more. */
  retryOnce: boolean;
  /** Whether the commands after a failure run too. */
  exhaustive: boolean;
}

/**
 * Runs commands on exactly `commit`, set up in a fresh sandbox. When setup fails, that is the whole result, and it is
 * never excused: the gate would pass with no command run.
 */
export async function runGateCommands(commit: string, commandPlan: CommandPlan, deps: GateDeps): Promise<CommandRun[]> {
  if (commandPlan.commands.length === 0) return [];
  const use = async (sandbox: Sandbox): Promise<CommandRun[]> => {
    const test = (launch?: Launcher): Promise<CommandRun[]> => runAll(commandPlan, sandbox, deps.runner, launch);
    if (sandbox.kind === 'runner') return runInFreshClone(commit, deps.config.setup, deps, test);
    await checkOutForGate(commit, sandbox, deps);
    deps.onWaiting?.();
    return test();
  };
  let failed: CommandRun[] = [];
  for (const snapshot of await snapshotsFor(commit, deps.earlier, deps)) {
    try {
      return await deps.withSandbox(snapshot, use, (sandbox) => checkOutForGate(commit, sandbox, deps));
    } catch (error) {
      if (!(error instanceof SetupFailed)) throw error;
      failed = [error.run];
    }
  }
  return failed;
}

/** Kept here and not in the clone's checkout key, which an agent's setup script could have left in the snapshot. */
const checkedOut = new WeakMap<Sandbox, string>();

/** Checks `commit` out in a fresh sandbox in which no command has run yet. */
export async function checkOutForGate(commit: string, sandbox: Sandbox, { hub, base }: GateDeps): Promise<void> {
  if (checkedOut.get(sandbox) === commit) return;
  checkedOut.delete(sandbox);
  await new Clone(hub, sandbox).checkOut({ commit, branch: 'gate', checkoutKey: randomUUID(), base });
  checkedOut.set(sandbox, commit);
}

async function runAll(
  commandPlan: CommandPlan,
  sandbox: Sandbox,
  runner: CommandRunner,
  launch?: Launcher,
): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  for (const command of commandPlan.commands) {
    const isExcused = commandPlan.excused.includes(labelOf(command));
    const run = await (commandPlan.retryOnce && !isExcused
      ? runner.runWithRetry(sandbox, command, launch)
      : runner.run(sandbox, command, launch));
    runs.push({ ...run, excused: isExcused && hasFailed(run) });
    if (runs.some(blocks) && !commandPlan.exhaustive) break;
  }
  return runs;
}
