import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { SandboxFault } from '../sandbox.js';
import { MAIN_CONTAINER } from './manifest.js';

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];
const START_FAILURES = ['CreateContainerConfigError', 'CreateContainerError', 'RunContainerError'];
const SERVICE_CURE = 'Check its entry in sandbox.services. On Kubernetes a service runs as user 1000, never as root.';

/** What is wrong with a new pod, when waiting would not mend it. */
export function failureOf(pod: V1Pod): SandboxFault | null {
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

export function podDeleted(name: string): SandboxFault {
  return new SandboxFault(`The pod ${name} was deleted as it started.`, 'Run the command again.');
}

/** The scheduler's words, while it finds no node. An autoscaler or a volume's provisioner may yet mend that. */
export function whyUnscheduled(pod: V1Pod): string | undefined {
  return pod.status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False')?.message;
}

export function isRunning(pod: V1Pod): boolean {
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
