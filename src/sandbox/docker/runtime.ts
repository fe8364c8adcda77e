import PQueue from 'p-queue';
import { digest } from '../../support/digest.js';
import type { Runtime, Sandbox, SandboxSpec } from '../sandbox.js';
import { type Blueprint, removeContainer, stopContainer, stoppedContainer } from './container.js';
import { connectToEngine } from './engine.js';
import { withEngine } from './errors.js';
import { sandboxImage } from './image.js';
import { labelled, labelName } from './labels.js';
import type { DockerRuntimeOptions } from './options.js';
import { startSandbox } from './sandbox.js';
import { snapshotImage } from './snapshots.js';

/** Sandboxes as sealed containers. It throws `EngineUnavailable` or `ImageUnavailable` when it cannot make any. */
export async function createDockerRuntime(options: DockerRuntimeOptions): Promise<Runtime> {
  const docker = await connectToEngine(options.env);
  const image = await withEngine('prepare the sandbox image', () => sandboxImage(docker, options));
  const owner = ownerOf(options.dataDir);
  // Lanes that want the same snapshot wait for the first to prepare it.
  const preparations = new PQueue({ concurrency: 1 });

  const blueprintFor = (kind: Blueprint['kind'], { key, signIn }: SandboxSpec): Blueprint => ({
    kind,
    key,
    signIn,
    owner,
    image,
    limits: options.config,
  });
  const launch = async (blueprint: Blueprint, spec: SandboxSpec): Promise<Sandbox> => {
    const container = await withEngine('create a sandbox', () => stoppedContainer(docker, blueprint));
    return startSandbox(container, spec, blueprint.kind === 'fresh' ? removeContainer : undefined);
  };

  return {
    open: (spec) => launch(blueprintFor('lasting', spec), spec),

    async openFresh(spec, snapshot): Promise<Sandbox> {
      const blueprint = blueprintFor('fresh', spec);
      if (!snapshot) return launch(blueprint, spec);
      const saved = await preparations.add(() => snapshotImage(docker, blueprint, { spec, snapshot }));
      return launch({ ...blueprint, image: saved }, spec);
    },

    sweep: (project, plan) =>
      withEngine('sweep up after the last run', async () => {
        const found = await docker.listContainers({ all: true, filters: labelled({ owner, project, plan }) });
        for (const { Id, Labels } of found) {
          await (Labels[labelName('kind')] === 'fresh' ? removeContainer : stopContainer)(docker.getContainer(Id));
        }
      }),

    discard: (project, plan) =>
      withEngine("remove a plan's sandboxes", async () => {
        const found = await docker.listContainers({ all: true, filters: labelled({ owner, project, plan }) });
        await Promise.all(found.map(({ Id }) => removeContainer(docker.getContainer(Id))));
      }),
  };
}

/** The value of the `koryluspilot.owner` label on all that this user's pilot makes. */
export function ownerOf(dataDir: string): string {
  return digest(dataDir);
}
