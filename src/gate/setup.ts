import type { SandboxConfig } from '../config/config.js';
import { plainCommand } from '../config/gate-commands.js';
import { globMatcher } from '../config/patterns.js';
import type { Clone } from '../hub/clone.js';
import type { Hub } from '../hub/hub.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import type { CommandRun } from '../state/records.js';
import { digest } from '../support/digest.js';
import type { CommandRunner } from './commands.js';
import { hasFailed } from './endings.js';

export interface Setup {
  commands: readonly string[];
  /** The same for two trees that need the same setup. */
  digest: string;
}

export async function setupFor(hub: Hub, { setup, setupInputs }: SandboxConfig, commit: string): Promise<Setup> {
  const isInput = globMatcher(setupInputs);
  const inputs = setup.length === 0 ? [] : (await hub.list(commit)).filter(({ path }) => isInput(path));
  return { commands: setup, digest: digest([setup, inputs]) };
}

/** Returns the command that failed, or null. */
export async function runSetup(
  setup: Setup,
  sandbox: Sandbox,
  clone: Clone,
  runner: CommandRunner,
): Promise<CommandRun | null> {
  if (setup.commands.length === 0) return null;
  let failed: CommandRun | null = null;
  await clone.whileSettingUp(setup.digest, async () => {
    for (const command of setup.commands) {
      const run = await runner.runPatiently(sandbox, plainCommand(command));
      if (hasFailed(run)) {
        failed = { ...run, isSetup: true };
        break;
      }
    }
    return failed === null;
  });
  return failed;
}
