import type Docker from 'dockerode';
import { swallow } from '../../support/debug.js';
import { digest } from '../../support/digest.js';
import { KEPT_SNAPSHOTS, type SandboxSpec, type Snapshot } from '../sandbox.js';
import { type ContainerTemplate, removeContainer, stoppedContainer } from './container.js';
import { ifPresent, ifUnused, withEngine } from './errors.js';
import { labelled, labelName, labels } from './labels.js';
import { startWithServices } from './services.js';

const REPOSITORY = 'koryluspilot-snapshot';

/** The name of the image that holds a snapshot, which is prepared if the engine does not have it. */
export async function snapshotImage(
  docker: Docker,
  template: ContainerTemplate,
  spec: SandboxSpec,
  snapshot: Snapshot,
): Promise<string> {
  const tag = digest([template.owner, template.key.project, template.image, snapshot.digest, snapshot.parent?.digest]);
  const name = `${REPOSITORY}:${tag}`;
  if (await withEngine('look for a snapshot', () => ifPresent(docker.getImage(name).inspect()))) return name;
  if (snapshot.isOptional) return template.image;

  const { parent } = snapshot;
  const startingImage = parent && ((): Promise<string> => snapshotImage(docker, template, spec, parent));
  const container = await stoppedContainer(docker, template, startingImage);
  try {
    const sandbox = await startWithServices(spec, { docker, template, main: container });
    await snapshot.prepare(sandbox).finally(() => sandbox.close());
    await withEngine('save a snapshot', () => save(docker, container, template, tag));
  } finally {
    // The next open of this key removes what could not be removed now.
    await removeContainer(container).catch(swallow);
  }
  return name;
}

async function save(
  docker: Docker,
  container: Docker.Container,
  template: ContainerTemplate,
  tag: string,
): Promise<void> {
  const family = { kind: 'snapshot', owner: template.owner, project: template.key.project };
  // Podman finds no image when it is asked for more than one label.
  const owned = await docker.listImages({ filters: labelled({ owner: family.owner }) });
  const earlier = owned.filter(({ Labels }) =>
    Object.entries(labels(family)).every(([name, value]) => Labels[name] === value),
  );
  // The engine lists creation times in whole seconds, which is too coarse to order by.
  const changes = [`LABEL ${labelName('kind')}=${family.kind}`, `LABEL ${labelName('saved')}=${Date.now()}`];
  await container.commit({ repo: REPOSITORY, tag, changes });

  for (const { Id } of newestFirst(earlier).slice(KEPT_SNAPSHOTS - 1)) await ifUnused(docker.getImage(Id).remove());
}

/** The order in which snapshots can be removed, since one may be the parent of a later one. */
export function newestFirst(snapshots: readonly Docker.ImageInfo[]): Docker.ImageInfo[] {
  const savedAt = (image: Docker.ImageInfo): number => Number(image.Labels[labelName('saved')]);
  return snapshots.toSorted((a, b) => savedAt(b) - savedAt(a));
}
