import PQueue from 'p-queue';
import type { Runtime, Sandbox, SandboxSpec, Snapshot } from '../sandbox.js';
import { type ContainerTemplate, removeContainers, stopContainer, stoppedContainer } from './container.js';
import { connectToEngine } from './engine.js';
import { withEngine } from './errors.js';
import { sandboxImage } from './image.js';
import { labelled, labelName, ownerOf } from './labels.js';
import type { DockerRuntimeOptions } from './options.js';
import { pulledImage } from './project-image.js';
import { startWithServices } from './services.js';
import { snapshotImage } from './snapshots.js';

/** Sandboxes as sealed containers. It throws `EngineUnavailable` or `ImageUnavailable` when it cannot make any. */
export async function createDockerRuntime(options: DockerRuntimeOptions): Promise<Runtime> {
  const docker = await connectToEngine(options.env);
  const image = await withEngine('prepare the sandbox image', () => sandboxImage(docker, options));
  for (const service of options.config.services) await pulledImage(docker, service.image, options.onProgress);
  const owner = ownerOf(options.dataDir);
  // Lanes that want the same snapshot wait for the first to prepare it.
  const preparations = new PQueue({ concurrency: 1 });

  const launch = async (kind: ContainerTemplate['kind'], spec: SandboxSpec, snapshot?: Snapshot): Promise<Sandbox> => {
    const services = spec.withoutServices ? [] : options.config.services;
    const template = { kind, key: spec.key, signIn: spec.signIn, owner, image, limits: options.config, services };
    // Setup runs a project's scripts, which have no business with a sign-in.
    const preparer = { ...template, kind: 'fresh', signIn: undefined } as const;
    const saved =
      snapshot && ((): Promise<string> => preparations.add(() => snapshotImage(docker, preparer, spec, snapshot)));
    const main = await stoppedContainer(docker, template, saved);
    return startWithServices(spec, { docker, template, main, removeOnClose: kind === 'fresh' });
  };

  return {
    open: (spec, snapshot) => launch('lasting', spec, snapshot),
    openFresh: (spec, snapshot) => launch('fresh', spec, snapshot),

    sweep: (project, plan) =>
      withEngine('sweep up after the last run', async () => {
        const found = await docker.listContainers({ all: true, filters: labelled({ owner, project, plan }) });
        const lasting = found.filter(({ Labels }) => Labels[labelName('kind')] === 'lasting');
        await removeContainers(
          docker,
          found.filter((each) => !lasting.includes(each)),
        );
        for (const { Id } of lasting) await stopContainer(docker.getContainer(Id));
      }),

    discard: (project, plan) =>
      withEngine("remove a plan's sandboxes", async () => {
        const found = await docker.listContainers({ all: true, filters: labelled({ owner, project, plan }) });
        await removeContainers(docker, found);
      }),
  };
}
