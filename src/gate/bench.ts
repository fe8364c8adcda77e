import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { SandboxConfig } from '../config/config.js';
import { writeBundle } from '../hub/bundles.js';
import { Clone } from '../hub/clone.js';
import type { Hub } from '../hub/hub.js';
import type { Sandbox, Snapshot } from '../sandbox/sandbox.js';
import type { CommandRun } from '../state/records.js';
import type { CommandRunner } from './commands.js';
import { runSetup, type Setup, setupFor } from './setup.js';

export interface BenchScene {
  hub: Hub;
  config: SandboxConfig;
  runner: CommandRunner;
  withSandbox<T>(snapshot: Snapshot, use: (sandbox: Sandbox) => Promise<T>): Promise<T>;
}

export type RunCommand = (command: string) => Promise<CommandRun>;

/**
 * Puts exactly `commit`, set up, into a fresh sandbox, and lets `test` run commands on it. When setup fails, that
 * failure is the whole result.
 */
export async function onBench(
  commit: string,
  scene: BenchScene,
  test: (run: RunCommand) => Promise<CommandRun[]>,
): Promise<CommandRun[]> {
  const { hub, runner } = scene;
  const setup = await setupFor(hub, scene.config, commit);
  const checkOut = async (sandbox: Sandbox): Promise<Clone> => {
    const clone = new Clone(hub, sandbox);
    await clone.checkOut({ commit, branch: 'gate', ticket: randomUUID() });
    return clone;
  };
  const prepare = async (sandbox: Sandbox): Promise<void> => {
    const failed = await runSetup(setup, sandbox, await checkOut(sandbox), runner);
    if (failed !== null) throw new SetupFailed(failed);
  };
  try {
    return await scene.withSandbox({ digest: setup.digest, prepare }, async (sandbox) => {
      if (sandbox.kind === 'runner') return behindRunner(commit, sandbox, setup, scene, test);
      await checkOut(sandbox);
      return test((command) => runner.run(sandbox, command, false));
    });
  } catch (error) {
    if (error instanceof SetupFailed) return [error.run];
    throw error;
  }
}

class SetupFailed extends Error {
  readonly run: CommandRun;

  constructor(run: CommandRun) {
    super(run.command);
    this.run = run;
  }
}

/** Takes a commit and commands, and a bundle on stdin. */
const IN_FRESH_CLONE = `
set -e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cat >"$scratch/bundle"
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init --quiet --template= "$scratch/clone"
cd "$scratch/clone"
git bundle unbundle ../bundle >/dev/null
git -c core.hooksPath=/dev/null checkout --quiet --detach "$1"
shift
for command; do sh -c "$command"; done
`;

/** Nothing lasts between a gate runner's calls, so each brings its own clone and setup. */
function behindRunner(
  commit: string,
  sandbox: Sandbox,
  setup: Setup,
  { hub, runner }: BenchScene,
  test: (run: RunCommand) => Promise<CommandRun[]>,
): Promise<CommandRun[]> {
  return hub.withScratchFile(async (bundle) => {
    await writeBundle(hub, bundle, commit, null);
    return test((command) =>
      runner.run(sandbox, command, false, {
        argv: ['sh', '-c', IN_FRESH_CLONE, 'sh', commit, ...setup.commands, command],
        stdin: createReadStream(bundle),
      }),
    );
  });
}
