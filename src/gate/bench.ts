import { randomUUID } from 'node:crypto';
import { Clone } from '../hub/clone.js';
import type { Sandbox, Snapshot } from '../sandbox/sandbox.js';
import type { CommandRun } from '../state/records.js';
import { behindRunner } from './behind-runner.js';
import { type CommandRunner, type Launcher, labelOf, type ProjectCommand } from './commands.js';
import { blocks, hasFailed } from './endings.js';
import { SetupFailed, type SnapshotSources, snapshotsFor } from './snapshots.js';

export interface BenchScene extends SnapshotSources {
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

export interface Programme {
  commands: readonly ProjectCommand[];
  /** The labels of commands whose failure holds nothing up. */
  excused: readonly string[];
  /** Whether a failure is run once more. */
  patient: boolean;
  /** Whether the commands after a failure run too. */
  exhaustive: boolean;
}

/**
 * Runs commands on exactly `commit`, set up in a fresh sandbox. When setup fails, that is the whole result, and it is
 * never excused: the gate would pass with no command run.
 */
export async function onBench(commit: string, programme: Programme, scene: BenchScene): Promise<CommandRun[]> {
  if (programme.commands.length === 0) return [];
  const use = async (sandbox: Sandbox): Promise<CommandRun[]> => {
    const test = (launch?: Launcher): Promise<CommandRun[]> => runAll(programme, sandbox, scene.runner, launch);
    if (sandbox.kind === 'runner') return behindRunner(commit, scene.config.setup, scene, test);
    await lay(commit, sandbox, scene);
    scene.onWaiting?.();
    return test();
  };
  let failed: CommandRun[] = [];
  for (const snapshot of await snapshotsFor(commit, scene.earlier, scene)) {
    try {
      return await scene.withSandbox(snapshot, use, (sandbox) => lay(commit, sandbox, scene));
    } catch (error) {
      if (!(error instanceof SetupFailed)) throw error;
      failed = [error.run];
    }
  }
  return failed;
}

/** Kept here and not in a ticket, which an agent's setup script could have left in the snapshot. */
const laid = new WeakMap<Sandbox, string>();

/** Checks `commit` out in a fresh sandbox in which no command has run yet. */
export async function lay(commit: string, sandbox: Sandbox, { hub, base }: BenchScene): Promise<void> {
  if (laid.get(sandbox) === commit) return;
  laid.delete(sandbox);
  await new Clone(hub, sandbox).checkOut({ commit, branch: 'gate', ticket: randomUUID(), base });
  laid.set(sandbox, commit);
}

async function runAll(
  programme: Programme,
  sandbox: Sandbox,
  runner: CommandRunner,
  launch?: Launcher,
): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  for (const command of programme.commands) {
    const isExcused = programme.excused.includes(labelOf(command));
    const run = await (programme.patient && !isExcused
      ? runner.runPatiently(sandbox, command, launch)
      : runner.run(sandbox, command, launch));
    runs.push({ ...run, excused: isExcused && hasFailed(run) });
    if (runs.some(blocks) && !programme.exhaustive) break;
  }
  return runs;
}
