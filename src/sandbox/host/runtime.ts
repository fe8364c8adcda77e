import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../support/digest.js';
import { type FetchOptions, fetchAgentCli } from '../agent-clis.js';
import { hostLinter } from '../linter.js';
import type { Program } from '../packages.js';
import { hostPlatform } from '../platform.js';
import type { Runtime, Sandbox, SandboxKey, SandboxSpec, Snapshot } from '../sandbox.js';
import { hostEnvironment } from './environment.js';
import { type Area, cleanFolders, fillIfNew, folderName, removeFolder, restoreSnapshot } from './folders.js';
import { type HostSandboxOptions, openHostSandbox } from './sandbox.js';

interface HostRuntimeOptions extends FetchOptions {
  dataDir: string;
  tools: readonly Program[];
}

/** Sandboxes that are only folders on this machine. They keep roles apart, and isolate nothing. */
export async function createHostRuntime(options: HostRuntimeOptions): Promise<Runtime> {
  const { dataDir } = options;
  const platform = hostPlatform();
  const clis = await Promise.all([...new Set(options.tools)].map((tool) => fetchAgentCli(tool, platform, options)));
  const env = hostEnvironment(options.env, [...clis.map(({ binDir }) => binDir), await hostLinter(dataDir)]);
  const optionsFor = (area: Area, { key, signIn }: SandboxSpec): HostSandboxOptions => ({
    dir: keyDir(dataDir, area, key),
    signInDir: signIn === undefined ? null : join(dataDir, 'sign-ins', folderName(signIn)),
    env,
  });

  const prepareIn = async (where: HostSandboxOptions, spec: SandboxSpec, snapshot: Snapshot): Promise<void> => {
    const sandbox = await openHostSandbox({ ...where, signInDir: null }, spec);
    await snapshot.prepare(sandbox).finally(() => sandbox.close());
  };
  // A key's fresh sandboxes all have one path, and its snapshots are its own: virtualenvs hold absolute paths.
  const restore = async (fresh: HostSandboxOptions, spec: SandboxSpec, snapshot: Snapshot): Promise<void> => {
    const name = digest([snapshot.digest, snapshot.parent?.digest, fresh.dir, platform]);
    const saved = join(keyDir(dataDir, 'snapshots', spec.key), name);
    if (snapshot.isOptional && !existsSync(saved)) return;
    await restoreSnapshot(saved, fresh.dir, async () => {
      if (snapshot.parent) await restore(fresh, spec, snapshot.parent);
      await prepareIn(fresh, spec, snapshot);
    });
  };

  return {
    async open(spec, snapshot): Promise<Sandbox> {
      const lasting = optionsFor('sandboxes', spec);
      // For the same reason, it is prepared where it will stay.
      await fillIfNew(lasting.dir, snapshot && ((): Promise<void> => prepareIn(lasting, spec, snapshot)));
      return openHostSandbox(lasting, spec);
    },

    async openFresh(spec, snapshot): Promise<Sandbox> {
      const fresh = optionsFor('fresh', spec);
      await removeFolder(fresh.dir);
      if (snapshot) await restore(fresh, spec, snapshot);
      return openHostSandbox({ ...fresh, afterClose: () => removeFolder(fresh.dir) }, spec);
    },

    sweep: (project, plan) => removeFolder(planDir(dataDir, 'fresh', { project, plan })),

    async discard(project, plan): Promise<void> {
      await cleanFolders({ dataDir, project, plan, runnerClones: false });
    },
  };
}

function keyDir(dataDir: string, area: Area, key: SandboxKey): string {
  return join(planDir(dataDir, area, key), String(key.lane), folderName(key.role));
}

function planDir(dataDir: string, area: Area, { project, plan }: Pick<SandboxKey, 'project' | 'plan'>): string {
  return join(dataDir, folderName(project), area, folderName(plan));
}
