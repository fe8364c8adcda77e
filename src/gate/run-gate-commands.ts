import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { CommandRun } from '../core/format/records.js';
import { blocks, hasFailed } from '../core/state/command-results.js';
import { writeBundle } from '../git/bundles.js';
import type { Hub } from '../git/hub.js';
import { layoutOf } from '../git/layout.js';
import { RESET, resetArgs } from '../git/scripts/check-out.js';
import type { Sandbox, Snapshot } from '../sandbox/sandbox.js';
import { shellWord } from '../support/text.js';
import { baseRefs, Clone, type RunBase } from './clone.js';
import { type CommandRunner, type Launcher, labelOf, type ProjectCommand } from './commands.js';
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

/** Takes a script that runs the commands, then `RESET` and its arguments, and a bundle on stdin. */
const IN_FRESH_CLONE = `
set -e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
commands=$1 reset=$2
shift 2
mkdir "$scratch/clone"
cd "$scratch/clone"
sh -c "$reset" sh "$PWD" "$(dirname "$PWD")/private" "$@"
sh -ec "$commands"
`;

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

/** Nothing lasts between a gate runner's calls, so each brings its own clone and setup. */
export function runInFreshClone(
  commit: string,
  setup: readonly string[],
  { hub, base }: { hub: Hub; base: RunBase },
  test: (launch: Launcher) => Promise<CommandRun[]>,
): Promise<CommandRun[]> {
  return hub.withScratchFile(async (bundle) => {
    const layout = await layoutOf(hub, commit);
    await writeBundle(hub, bundle, layout, null);
    const args = await resetArgs(hub, layout, { branch: 'gate', checkoutKey: commit, refs: baseRefs(base) });
    const inTurn = (commands: string[]): string => commands.map((command) => `sh -c ${shellWord(command)}`).join('\n');
    return test((script) => ({
      argv: ['sh', '-c', IN_FRESH_CLONE, 'sh', inTurn([...setup, script]), RESET, ...args],
      stdin: createReadStream(bundle),
    }));
  });
}
