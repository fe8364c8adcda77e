import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { swallow } from '../../support/debug.js';
import { SandboxFault } from '../sandbox.js';
import type { Cluster } from './cluster.js';
import { callApi, ifPresent } from './errors.js';
import { ofKey } from './labels.js';
import { MAIN_CONTAINER, type PodTemplate, podManifest } from './manifest.js';
import { ensureVolume } from './volumes.js';
import { waitFor } from './wait.js';

export interface Pod {
  cluster: Cluster;
  name: string;
}

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];
const START_FAILURES = ['CreateContainerConfigError', 'CreateContainerError', 'RunContainerError'];
const SERVICE_CURE = 'Check its entry in sandbox.services. On Kubernetes a service runs as user 1000, never as root.';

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

/** What is wrong with a new pod, when waiting would not mend it. */
function failureOf(pod: V1Pod): SandboxFault | null {
  const { status, metadata } = pod;
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  if (metadata?.deletionTimestamp !== undefined) return podDeleted(metadata.name ?? '');
  const failure = containers.map(containerFailure).find((each) => each !== null);
  if (failure !== undefined) return failure;
  if (!hasEnded(pod)) return null;
  return new SandboxFault(
    `The pod ${metadata?.name} ended as it started: ${status?.message ?? status?.reason ?? status?.phase}`,
    'Run the command again. If it keeps happening, check the requests under [kubernetes].',
  );
}

function podDeleted(name: string): SandboxFault {
  return new SandboxFault(`The pod ${name} was deleted as it started.`, 'Run the command again.');
}

/** The scheduler's words, while it finds no node. An autoscaler or a volume's provisioner may yet mend that. */
function whyUnscheduled(pod: V1Pod): string | undefined {
  return pod.status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False')?.message;
}

function isRunning(pod: V1Pod): boolean {
  return pod.status?.containerStatuses?.[0]?.state?.running !== undefined;
}

export function hasEnded({ status }: V1Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

function containerFailure({ name, image, state, lastState }: V1ContainerStatus): SandboxFault | null {
  const isMain = name === MAIN_CONTAINER;
  const { reason = '', message = reason } = state?.waiting ?? {};
  if (PULL_FAILURES.includes(reason)) {
    return new SandboxFault(
      `The cluster could not pull ${image}: ${message}`,
      `${isMain ? 'Build and push it with `pilot image`.' : 'Check its name.'} ` +
        'If the registry needs a sign-in, set kubernetes.pull_secret.',
    );
  }
  const ended = state?.terminated ?? lastState?.terminated;
  if (ended === undefined && !START_FAILURES.includes(reason)) return null;
  const words = ended === undefined ? message : `it exited with code ${ended.exitCode}.\n${ended.message ?? ''}`;
  return new SandboxFault(
    `The container ${name} did not start: ${words.trim()}`,
    isMain ? 'Check that the image is built for kubernetes.architecture, and its volume is writable.' : SERVICE_CURE,
  );
}
