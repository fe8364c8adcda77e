import { randomUUID } from 'node:crypto';
import type { SandboxConfig } from '../config/config.js';
import type { CommandRun } from '../core/format/records.js';
import type { Hub } from '../git/hub.js';
import type { Sandbox, Snapshot } from '../sandbox/sandbox.js';
import { digest } from '../support/digest.js';
import type { Environment } from '../support/environment.js';
import { Clone, type RunBase } from './clone.js';
import type { CommandRunner } from './commands.js';
import { runSetup, type Setup, setupFor } from './setup.js';
import { readSetupSecrets } from './setup-secrets.js';

// Setup runs the scripts of the tree that it is given, and what they leave is reused. So a snapshot is made from the
// most trusted tree that has the same manifests, and one made from an agent's tree is known by that whole tree: a script
// that an agent has since taken back can have left nothing in what a later gate uses.

export interface SnapshotSources {
  hub: Hub;
  base: RunBase;
  config: SandboxConfig;
  runner: CommandRunner;
  /** The person's own, for `sandbox.setup_secrets`. */
  env: Environment;
}

export class SetupFailed extends Error {
  readonly run: CommandRun;

  constructor(run: CommandRun) {
    super(run.command);
    this.run = run;
  }
}

/** Setup on the person's own tree, which alone gets the secrets. Roles start from it too. */
export async function baseSnapshot(sources: SnapshotSources): Promise<Snapshot> {
  const { hub, config, base, env } = sources;
  const setup = await setupFor(hub, config, base.commit);
  return {
    digest: digest([setup.digest, config.setupSecrets]),
    prepare: (sandbox) => prepare(sandbox, base.commit, setup, sources, readSetupSecrets(config, env)),
  };
}

/**
 * The snapshot for a gate on `commit`. After it comes one from `commit` itself, if that is another, for when setup fails
 * in the first: the task may have mended it. `earlier` holds the trees that `commit` builds on, the oldest first.
 */
export async function snapshotsFor(
  commit: string,
  earlier: readonly string[],
  sources: SnapshotSources,
): Promise<[Snapshot, ...Snapshot[]]> {
  const { hub, config, base } = sources;
  const [setup, fromBase] = await Promise.all([setupFor(hub, config, commit), baseSnapshot(sources)]);
  if (commit === base.commit || setup.commands.length === 0) return [fromBase];
  const from = async (source: string, parent?: Snapshot): Promise<Snapshot> => ({
    digest: digest([setup.digest, await hub.treeOf(source)]),
    parent,
    prepare: (sandbox) => prepare(sandbox, source, setup, sources),
  });
  const hasSameInputs = async (source: string): Promise<boolean> =>
    (await setupFor(hub, config, source)).digest === setup.digest;
  if (await hasSameInputs(base.commit)) return [fromBase, await from(commit)];
  // Without the secrets, private packages can come only from what the base's setup has fetched.
  const parent = config.setupSecrets.length > 0 ? fromBase : undefined;
  for (const source of earlier.filter((each) => each !== commit)) {
    if (await hasSameInputs(source)) return [await from(source, parent), await from(commit, parent)];
  }
  return [await from(commit, parent)];
}

async function prepare(
  sandbox: Sandbox,
  commit: string,
  setup: Setup,
  { hub, base, runner }: SnapshotSources,
  secrets = {},
): Promise<void> {
  const clone = new Clone(hub, sandbox);
  await clone.checkOut({ commit, branch: 'gate', checkoutKey: randomUUID(), base });
  const failed = await runSetup(setup, { sandbox, clone, runner, secrets });
  if (failed !== null) throw new SetupFailed(failed);
  await clone.forgetCheckout();
}
