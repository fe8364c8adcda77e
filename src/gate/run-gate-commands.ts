import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandRun } from '../core/format/records.js';
import { hasFailed } from '../core/state/command-results.js';
import { writeBundle } from '../git/bundles.js';
import type { Hub } from '../git/hub.js';
import { layoutOf } from '../git/linked/layout.js';
import { RESET, resetArgs } from '../git/scripts/check-out.js';
import type { Sandbox, Snapshot } from '../sandbox/sandbox.js';
import { shellWord } from '../support/text.js';
import { baseRefs, Clone, type RunBase } from './clone.js';
import { type CommandRunner, type Launcher, labelOf, type ProjectCommand } from './commands.js';
import type { Ledger } from './ledger/ledger.js';
import { passedIn } from './ledger/ledger.js';
import { Recorder, withTestsInLog } from './ledger/recorder.js';
import { SetupFailed, type SnapshotSources, snapshotsFor } from './snapshots.js';

export interface GateDeps extends SnapshotSources {
  /** The gated trees that the work builds on, the oldest first. */
  earlier: readonly string[];
  withSandbox<T>(
    snapshot: Snapshot,
    use: (sandbox: Sandbox, onIdle?: () => void) => Promise<T>,
    warm: (sandbox: Sandbox) => Promise<unknown>,
  ): Promise<T>;
  /** Called when the sandbox is ready, and pilot has nothing to do but wait for the commands. */
  onWaiting?(): void;
}

export interface CommandPlan {
  commands: readonly ProjectCommand[];
  /** The labels of commands whose failure holds nothing up. */
  excused?: readonly string[];
  /** How often a failure is run again, so that a flake is not taken for one. */
  retries: number;
  /** Whether to keep a ledger. With `trial`, a command that fails is also tried without the hooks, which may be the cause. */
  ledger?: 'keep' | 'trial';
  /** The labels of commands that fail with the hooks. */
  unhooked?: readonly string[];
  /** By label, for commands that get less time than `limits.gate`. */
  timeLimits?: ReadonlyMap<string, number>;
  /** What the next gate's sandbox is made ready with, if not the same commit. */
  warmWith?: string;
}

/** A run, with the ledger of each of its tries. The journal keeps only the number of tests. */
export interface RecordedRun extends CommandRun {
  ledgers: Ledger[];
}

const LAUNCH_MS = 50;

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
export async function runGateCommands(
  commit: string,
  commandPlan: CommandPlan,
  deps: GateDeps,
): Promise<RecordedRun[]> {
  if (commandPlan.commands.length === 0) return [];
  const use = async (sandbox: Sandbox, onIdle?: () => void): Promise<RecordedRun[]> => {
    const test = (launch?: Launcher): Promise<RecordedRun[]> => runAll(commandPlan, sandbox, deps.runner, launch);
    if (sandbox.kind === 'runner') return runInFreshClone(commit, deps.config.setup, deps, test);
    await readyForGate(commit, sandbox, deps);
    const testing = test();
    // The first command starts undisturbed.
    await Promise.race([sleep(LAUNCH_MS), testing]);
    deps.onWaiting?.();
    onIdle?.();
    return testing;
  };
  let failed: RecordedRun[] = [];
  for (const snapshot of await snapshotsFor(commit, deps.earlier, deps)) {
    try {
      return await deps.withSandbox(snapshot, use, (sandbox) =>
        readyForGate(commandPlan.warmWith ?? commit, sandbox, deps),
      );
    } catch (error) {
      if (!(error instanceof SetupFailed)) throw error;
      failed = [{ ...error.run, ledgers: [] }];
    }
  }
  return failed;
}

/** Kept here and not in the clone's checkout key, which an agent's setup script could have left in the snapshot. */
const checkedOut = new WeakMap<Sandbox, { commit: string; base: string }>();

/** Checks `commit` out, and installs the ledger's hooks, in a fresh sandbox in which no command has run yet. */
export async function readyForGate(commit: string, sandbox: Sandbox, { hub, base }: GateDeps): Promise<void> {
  const known = checkedOut.get(sandbox);
  const before = known?.base === base.commit ? known.commit : undefined;
  if (before === commit) return;
  checkedOut.delete(sandbox);
  const clone = new Clone(hub, sandbox);
  if (before === undefined || !(await clone.advance(before, commit)))
    await Promise.all([
      clone.checkOut({ commit, branch: 'gate', checkoutKey: randomUUID(), base }),
      Recorder.in(sandbox),
    ]);
  checkedOut.set(sandbox, { commit, base: base.commit });
}

async function runAll(
  commandPlan: CommandPlan,
  sandbox: Sandbox,
  runner: CommandRunner,
  launch?: Launcher,
): Promise<RecordedRun[]> {
  const { commands, excused = [], unhooked = [], ledger } = commandPlan;
  const installed = ledger === undefined || launch !== undefined ? null : await Recorder.in(sandbox);
  const runs: RecordedRun[] = [];
  for (const command of commands) {
    const label = labelOf(command);
    const ledgers: Ledger[] = [];
    const once = async (recorder: Recorder | null): Promise<CommandRun> => {
      const run = await runner.run(sandbox, command, recorder?.launch ?? launch, commandPlan.timeLimits?.get(label));
      const recorded = (await recorder?.collect()) ?? [];
      if (ledger !== undefined) ledgers.push(await withTestsInLog(recorded, runner.fileOf(run)));
      return run;
    };
    const recorder = unhooked.includes(label) ? null : installed;
    const first = await once(recorder);
    let run = first;
    for (let left = excused.includes(label) ? 0 : commandPlan.retries; left > 0 && hasFailed(run); left--)
      run = await once(recorder);
    if (hasFailed(first) && !hasFailed(run))
      run = { ...run, flaky: true, output: first.output, failures: first.failures, log: first.log };
    if (hasFailed(run) && !run.timedOut && recorder !== null && ledger === 'trial') {
      const bare = await once(null);
      if (hasFailed(bare)) ledgers.pop();
      else run = { ...bare, isUnhooked: true };
    }
    const tests = ledger === undefined ? {} : { tests: passedIn(ledgers.at(-1) ?? []).length };
    runs.push({ ...run, ...tests, excused: excused.includes(label) && hasFailed(run), ledgers });
  }
  return runs;
}

/** Nothing lasts between a gate runner's calls, so each brings its own clone and setup. */
export function runInFreshClone<Run>(
  commit: string,
  setup: readonly string[],
  { hub, base }: { hub: Hub; base: RunBase },
  test: (launch: Launcher) => Promise<Run[]>,
): Promise<Run[]> {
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
