import type { V1Pod } from '@kubernetes/client-node';
import { swallow } from '../../support/debug.js';
import { SandboxFault } from '../sandbox.js';
import type { Cluster } from './cluster.js';
import { callApi, ifPresent } from './errors.js';
import { ofKey } from './labels.js';
import { type PodTemplate, podManifest } from './manifest.js';
import { failureOf, isRunning, podDeleted, whyUnscheduled } from './pod-state.js';
import { ensureVolume } from './volumes.js';
import { waitFor } from './wait.js';

export interface Pod {
  cluster: Cluster;
  name: string;
}

/** A running pod from the template, in place of any that its key had. */
export async function startPod(
  cluster: Cluster,
  template: PodTemplate,
  onProgress?: (message: string) => void,
): Promise<Pod> {
  const { core, namespace } = cluster;
  const { startTimeout } = template.kubernetes;
  await removePods(cluster, ofKey(template), startTimeout);
  if (template.kind === 'lasting') await ensureVolume(cluster, template);
  const created = await callApi('create a pod', core.createNamespacedPod({ namespace, body: podManifest(template) }));
  const pod = { cluster, name: created.metadata?.name ?? '' };
  let obstacle: string | undefined;
  try {
    const hasStarted = await waitFor(startTimeout, async () => {
      const seen = await readHealthyPod(pod);
      const now = whyUnscheduled(seen);
      if (now !== undefined && now !== obstacle) onProgress?.(`Waiting for a node: ${now}`);
      obstacle = now;
      return isRunning(seen);
    });
    if (hasStarted) return pod;
    throw await tooSlow(pod, obstacle);
  } catch (error) {
    await abandonPod(pod);
    throw error;
  }
}

/** Throws the reason if the pod, or one of its containers, has failed. */
export async function readHealthyPod({ cluster: { core, namespace }, name }: Pod): Promise<V1Pod> {
  const seen = await callApi('report on a pod', ifPresent(core.readNamespacedPod({ namespace, name })));
  if (seen === null) throw podDeleted(name);
  const failure = failureOf(seen);
  if (failure !== null) throw failure;
  return seen;
}

/** A pod that cannot be deleted now ends with its relay, and the next sweep removes it. */
export async function abandonPod(pod: Pod): Promise<void> {
  await deletePod(pod).catch(swallow);
}

export async function listPods({ core, namespace }: Cluster, labelSelector: string): Promise<V1Pod[]> {
  return (await callApi('list pods', core.listNamespacedPod({ namespace, labelSelector }))).items;
}

/** Waits until they have gone, so that two agents never share a volume. */
export async function removePods(cluster: Cluster, selector: string, timeout: number): Promise<void> {
  const names = (await listPods(cluster, selector)).map(({ metadata }) => metadata?.name ?? '');
  if (names.length === 0) return;
  await Promise.all(names.map((name) => deletePod({ cluster, name })));
  if (await waitFor(timeout, async () => (await listPods(cluster, selector)).length === 0)) return;
  throw new SandboxFault(
    `The cluster does not finish deleting ${names.join(' and ')}.`,
    'If its node is gone for good, remove it with `kubectl delete pod --force`, and run the command again.',
  );
}

async function deletePod({ cluster: { core, namespace }, name }: Pod): Promise<void> {
  await callApi('delete a pod', ifPresent(core.deleteNamespacedPod({ namespace, name })));
}

async function tooSlow({ cluster: { core, namespace }, name }: Pod, unscheduled?: string): Promise<SandboxFault> {
  if (unscheduled !== undefined) {
    return new SandboxFault(
      `No node could take the pod ${name}: ${unscheduled}`,
      'Check the requests, architecture, node_selector and storage_class under [kubernetes], or raise start_timeout.',
    );
  }
  const fieldSelector = `involvedObject.name=${name}`;
  const { items } = await callApi("list a pod's events", core.listNamespacedEvent({ namespace, fieldSelector }));
  const last = items.findLast(({ type }) => type === 'Warning') ?? items.at(-1);
  return new SandboxFault(
    `The pod ${name} did not start in time. The cluster's last word on it: ${last?.message ?? 'none'}`,
    'Mend what that names, or raise kubernetes.start_timeout.',
  );
}
