import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { SandboxConfig } from '../config/config.js';
import { writeBundle } from '../hub/bundles.js';
import { baseRefs, Clone, type RunBase } from '../hub/clone.js';
import { NAME_BASE } from '../hub/clone-scripts.js';
import type { Hub } from '../hub/hub.js';
import type { Sandbox, Snapshot } from '../sandbox/sandbox.js';
import type { CommandRun } from '../state/records.js';
import { type CommandRunner, type Launcher, labelOf, type ProjectCommand } from './commands.js';
import { blocks, hasFailed } from './endings.js';
import { runSetup, type Setup, setupFor } from './setup.js';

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
        if (sandbox.kind === 'runner') return behindRunner(commit, setup, scene, test);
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

/** Takes a commit, the words for `name_base` and commands, and a bundle on stdin. */
const IN_FRESH_CLONE = `${NAME_BASE}
set -e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cat >"$scratch/bundle"
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init --quiet --template= "$scratch/clone"
cd "$scratch/clone"
git bundle unbundle ../bundle >/dev/null
git -c core.hooksPath=/dev/null checkout --quiet --detach "$1"
name_base $2
shift 2
for command; do sh -c "$command"; done
`;

/** Nothing lasts between a gate runner's calls, so each brings its own clone and setup. */
function behindRunner(
  commit: string,
  setup: Setup,
  { hub, base }: BenchScene,
  test: (launch: Launcher) => Promise<CommandRun[]>,
): Promise<CommandRun[]> {
  return hub.withScratchFile(async (bundle) => {
    await writeBundle(hub, bundle, commit, null);
    return test((script) => ({
      argv: ['sh', '-c', IN_FRESH_CLONE, 'sh', commit, baseRefs(base).join(' '), ...setup.commands, script],
      stdin: createReadStream(bundle),
    }));
  });
}
