import type Docker from 'dockerode';
import type { Cleaned, Cleaning } from '../cleaning.js';
import { removeContainers } from './container.js';
import { connectToEngine } from './engine.js';
import { ifUnused, withEngine } from './errors.js';
import { labelled, labelName, ownerOf } from './labels.js';
import { INSTALLERS } from './packages.js';
import { newestFirst } from './snapshots.js';

/** Removes containers with their unnamed volumes. Unlike a runtime, it needs no image. Sign-ins have names, and stay. */
export async function cleanEngine(cleaning: Cleaning): Promise<Cleaned> {
  const { project, plan } = cleaning;
  const docker = await connectToEngine(cleaning.env);
  const owner = ownerOf(cleaning.dataDir);
  const list = (values: Record<string, string>): Promise<Docker.ContainerInfo[]> =>
    docker.listContainers({ all: true, filters: labelled({ owner, ...values }) });

  return withEngine('clean up', async () => {
    // A running container of no plan belongs to a `login` or an install that is going on.
    const isIdle = ({ State, Labels }: Docker.ContainerInfo): boolean =>
      State !== 'running' || !Labels[labelName('plan')]?.startsWith('-');
    const abandoned = (await list({ project: INSTALLERS })).filter(({ Created }) => Date.now() / 1000 - Created > 3600);
    const found = [...(await list({ project, ...(plan === null ? {} : { plan }) })).filter(isIdle), ...abandoned];
    await removeContainers(docker, found);

    const filters = labelled({ owner, project, kind: 'snapshot' });
    const images = cleaning.snapshots ? await docker.listImages({ filters }) : [];
    let snapshots = 0;
    for (const { Id } of newestFirst(images)) if (await ifUnused(docker.getImage(Id).remove())) snapshots++;
    return { sandboxes: found.length, snapshots };
  });
}
