import { join } from 'node:path';
import type { Tool } from '../config/config.js';
import { digest } from '../support/digest.js';
import { type FetchOptions, fetchAgentCli } from './agent-clis.js';
import { hostEnvironment } from './host/environment.js';
import { folderName, removeFolder } from './host/folders.js';
import { type HostPlace, openHostSandbox } from './host/sandbox.js';
import { restoreSnapshot } from './host/snapshots.js';
import { hostLinter } from './linter.js';
import { hostPlatform } from './platform.js';
import type { Runtime, Sandbox, SandboxKey, SandboxSpec } from './sandbox.js';

export interface HostRuntimeOptions extends FetchOptions {
  dataDir: string;
  tools: readonly Tool[];
}

type Area = 'sandboxes' | 'fresh' | 'snapshots';

/** Sandboxes that are only folders on this machine. They keep roles apart, and isolate nothing. */
export async function createHostRuntime(options: HostRuntimeOptions): Promise<Runtime> {
  const { dataDir } = options;
  const platform = hostPlatform();
  const clis = await Promise.all([...new Set(options.tools)].map((tool) => fetchAgentCli(tool, platform, options)));
  const env = hostEnvironment(options.env, [...clis.map(({ binDir }) => binDir), await hostLinter(dataDir)]);
  const place = (area: Area, { key, signIn }: SandboxSpec): HostPlace => ({
    dir: keyDir(dataDir, area, key),
    signInDir: signIn === undefined ? null : join(dataDir, 'sign-ins', folderName(signIn)),
    env,
  });

  return {
    open: (spec) => openHostSandbox(place('sandboxes', spec), spec),

    async openFresh(spec, snapshot): Promise<Sandbox> {
      // A key's fresh sandboxes all have one path, and its snapshots are its own: virtualenvs hold absolute paths.
      const fresh = place('fresh', spec);
      await removeFolder(fresh.dir);
      if (snapshot) {
        const saved = join(keyDir(dataDir, 'snapshots', spec.key), digest([snapshot.digest, fresh.dir, platform]));
        await restoreSnapshot(saved, fresh.dir, async () => {
          const sandbox = await openHostSandbox(fresh, spec);
          try {
            await snapshot.prepare(sandbox);
          } finally {
            await sandbox.close();
          }
        });
      }
      return openHostSandbox({ ...fresh, afterClose: () => removeFolder(fresh.dir) }, spec);
    },

    sweep: (project, plan) => removeFolder(planDir(dataDir, 'fresh', { project, plan })),

    async discard(project, plan): Promise<void> {
      for (const area of ['sandboxes', 'fresh', 'snapshots'] as const) {
        await removeFolder(planDir(dataDir, area, { project, plan }));
      }
    },
  };
}

function keyDir(dataDir: string, area: Area, key: SandboxKey): string {
  return join(planDir(dataDir, area, key), String(key.lane), folderName(key.role));
}

function planDir(dataDir: string, area: Area, { project, plan }: Pick<SandboxKey, 'project' | 'plan'>): string {
  return join(dataDir, folderName(project), area, folderName(plan));
}
