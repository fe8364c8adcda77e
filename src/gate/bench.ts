import { randomUUID } from 'node:crypto';
import type { SandboxConfig } from '../config/config.js';
import { Clone, type RunBase } from '../hub/clone.js';
import type { Hub } from '../hub/hub.js';
import type { Sandbox, Snapshot } from '../sandbox/sandbox.js';
import type { CommandRun } from '../state/records.js';
import { behindRunner } from './behind-runner.js';
import { type CommandRunner, type Launcher, labelOf, type ProjectCommand } from './commands.js';
import { blocks, hasFailed } from './endings.js';
import { runSetup, setupFor } from './setup.js';

export interface BenchScene {
  hub: Hub;
  base: RunBase;
  config: SandboxConfig;
  runner: CommandRunner;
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
  const { hub, runner } = scene;
  const setup = await setupFor(hub, scene.config, commit);
  const prepare = async (sandbox: Sandbox): Promise<void> => {
    await lay(commit, sandbox, scene);
    const failed = await runSetup(setup, sandbox, new Clone(hub, sandbox), runner);
    if (failed !== null) throw new SetupFailed(failed);
  };
  try {
    return await scene.withSandbox(
      { digest: setup.digest, prepare },
      async (sandbox) => {
        const test = (launch?: Launcher): Promise<CommandRun[]> => runAll(programme, sandbox, runner, launch);
        if (sandbox.kind === 'runner') return behindRunner(commit, setup.commands, scene, test);
        await lay(commit, sandbox, scene);
        scene.onWaiting?.();
        return test();
      },
      (sandbox) => lay(commit, sandbox, scene),
    );
  } catch (error) {
    if (error instanceof SetupFailed) return [error.run];
    throw error;
  }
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

class SetupFailed extends Error {
  readonly run: CommandRun;

  constructor(run: CommandRun) {
    super(run.command);
    this.run = run;
  }
}
