import type { SandboxConfig } from '../config/config.js';
import { plainCommand } from '../config/gate-commands.js';
import { globMatcher } from '../config/patterns.js';
import type { CommandRun } from '../core/format/records.js';
import { hasFailed } from '../core/state/command-results.js';
import type { Hub } from '../git/hub.js';
import { SUBMODULE_MODE } from '../git/objects.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { digest } from '../support/digest.js';
import type { Clone } from './clone.js';
import type { CommandRunner, Launcher } from './commands.js';
import { formsOf, type SetupSecrets, scrubScript } from './setup-secrets.js';

export interface Setup {
  commands: readonly string[];
  /** The same for two trees that need the same setup. */
  digest: string;
}

interface SetupPlace {
  sandbox: Sandbox;
  clone: Clone;
  runner: CommandRunner;
  /** Only for a sandbox in which nothing of an agent's has been. */
  secrets?: SetupSecrets;
}

export async function setupFor(hub: Hub, { setup, setupInputs }: SandboxConfig, commit: string): Promise<Setup> {
  const isInput = globMatcher(setupInputs);
  // Setup may build or install a submodule, whose manifests no glob can see.
  const isCheckedOutSubmodule = (mode: string): boolean =>
    mode === SUBMODULE_MODE && !hub.without.includes('submodules');
  const entries = setup.length === 0 ? [] : await hub.list(commit);
  const inputs = entries.filter(({ path, mode }) => isInput(path) || isCheckedOutSubmodule(mode));
  return { commands: setup, digest: digest([setup, inputs]) };
}

/** Returns the command that failed, or null. */
export async function runSetup(setup: Setup, place: SetupPlace): Promise<CommandRun | null> {
  if (setup.commands.length === 0) return null;
  const hasSecrets = Object.keys(place.secrets ?? {}).length > 0;
  let failed: CommandRun | null = null;
  await place.clone.whileSettingUp(setup.digest, async () => {
    const run = await (hasSecrets ? withSecrets(setup, place) : firstFailure(setup, place));
    failed = run && { ...run, isSetup: true };
    return run === null;
  });
  return failed;
}

async function firstFailure(
  setup: Setup,
  { sandbox, runner }: SetupPlace,
  launch?: Launcher,
): Promise<CommandRun | null> {
  for (const command of setup.commands) {
    const once = (): Promise<CommandRun> => runner.run(sandbox, plainCommand(command), launch);
    // Downloads fail now and then.
    const run = await once().then((first) => (hasFailed(first) ? once() : first));
    if (hasFailed(run)) return run;
  }
  return null;
}

/** Tools write their logins into settings, caches and logs, so those are searched before anything is kept. */
async function withSecrets(setup: Setup, place: SetupPlace): Promise<CommandRun | null> {
  const { sandbox, clone, runner, secrets = {} } = place;
  const hidden = formsOf(secrets);
  const stamp = await clone.putPrivateFile('setup-began', '');
  const failed = await firstFailure(setup, place, (script) => ({ argv: ['sh', '-c', script], env: secrets, hidden }));
  const scrubbed = await runner.run(sandbox, plainCommand('pilot: take the secrets out of what setup left'), () => ({
    argv: ['sh', '-c', scrubScript(sandbox, stamp)],
    stdin: JSON.stringify(hidden),
    hidden,
  }));
  return failed ?? (hasFailed(scrubbed) ? scrubbed : null);
}
