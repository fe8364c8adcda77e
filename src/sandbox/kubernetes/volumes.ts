import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { labelName, labels } from '../docker/labels.js';
import { SandboxFault } from '../sandbox.js';
import type { Cluster } from './cluster.js';
import { callApi, ifPresent } from './errors.js';
import { metadataOf, nameOf } from './labels.js';
import type { PodTemplate } from './manifest.js';
import { waitFor } from './wait.js';

/** Claims the volume that holds a lasting sandbox's files from one pod to the next. */
export async function ensureVolume(cluster: Cluster, template: PodTemplate): Promise<void> {
  const { core, namespace } = cluster;
  const name = nameOf(template);
  const read = (): Promise<V1PersistentVolumeClaim | null> =>
    callApi('report on a volume', ifPresent(core.readNamespacedPersistentVolumeClaim({ namespace, name })));

  const found = await read();
  if (found !== null) {
    const { annotations, deletionTimestamp } = found.metadata ?? {};
    // What `setup` built in another image may not run in this one. One that was never bound holds nothing.
    const fits = annotations?.[labelName('image')] === template.image && found.status?.phase === 'Bound';
    if (fits && deletionTimestamp === undefined) return;
    await deleteClaim(cluster, name);
    if (!(await waitFor(template.kubernetes.startTimeout, async () => (await read()) === null))) {
      throw new SandboxFault(
        `The cluster does not finish deleting the volume claim ${name}.`,
        `See what holds it with \`kubectl describe pvc ${name}\`, and run the command again.`,
      );
    }
  }
  await callApi('claim a volume', core.createNamespacedPersistentVolumeClaim({ namespace, body: claim(template) }));
}

/** Returns how many there were. */
export async function removeVolumes(cluster: Cluster, labelSelector: string): Promise<number> {
  const { core, namespace } = cluster;
  const { items } = await callApi(
    'list volumes',
    core.listNamespacedPersistentVolumeClaim({ namespace, labelSelector }),
  );
  await Promise.all(items.map(({ metadata }) => deleteClaim(cluster, metadata?.name ?? '')));
  return items.length;
}

async function deleteClaim({ core, namespace }: Cluster, name: string): Promise<void> {
  await callApi('delete a volume', ifPresent(core.deleteNamespacedPersistentVolumeClaim({ namespace, name })));
}

function claim(template: PodTemplate): V1PersistentVolumeClaim {
  const { image, kubernetes } = template;
  const { annotations, ...metadata } = metadataOf(template);
  return {
    metadata: { ...metadata, name: nameOf(template), annotations: { ...annotations, ...labels({ image }) } },
    spec: {
      accessModes: ['ReadWriteOnce'],
      storageClassName: kubernetes.storageClass ?? undefined,
      resources: { requests: { storage: String(kubernetes.diskBytes) } },
    },
  };
}
