import type { V1Container, V1Pod, V1ResourceRequirements } from '@kubernetes/client-node';
import type { KubernetesConfig, SandboxConfig, ServiceConfig } from '../../config/config.js';
import { serviceNames } from '../../config/tables/sandbox.js';
import { type Identity, metadataOf, nameOf, SEALED } from './labels.js';

export interface PodTemplate extends Identity {
  image: string;
  /** False only for the pod from which the network policy is checked. */
  sealed: boolean;
  config: Pick<SandboxConfig, 'services' | 'memoryBytes'>;
  kubernetes: KubernetesConfig;
}

export const MAIN_CONTAINER = 'sandbox';
export const NODE = '/opt/pilot/node';
/** The volume is mounted over the image's own, empty folders. */
export const FILES = { root: '/pilot', folders: ['clone', 'private', 'agent', 'home'] };

/** The shell stays as the first process, because it collects orphans and Node does not. */
const MAIN = `trap exit TERM; cd ${FILES.root} && mkdir -p ${FILES.folders.join(' ')} && cd / || exit
${NODE} /opt/pilot/relay/keeper.js & wait $!`;

const USER = 1000;
const UNPRIVILEGED = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
const SERVICE_REQUEST = { cpuRequest: 0.05, memoryRequestBytes: 128 * 2 ** 20 };

/** A pod that meets the "restricted" Pod Security Standard. */
export function podManifest(template: PodTemplate): V1Pod {
  const { kind, image, sealed, config, kubernetes } = template;
  const { labels, annotations } = metadataOf(template);
  const name = nameOf(template);
  return {
    // Each pod has a new name, so closing one can never remove its successor.
    metadata: { generateName: `${name}-`, labels: { ...labels, ...(sealed && SEALED) }, annotations },
    spec: {
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      // The cluster's DNS is out of reach, and a look-up should fail at once instead of timing out.
      dnsPolicy: 'None',
      dnsConfig: { nameservers: ['127.0.0.1'] },
      hostAliases: serviceNames(config).map((name) => ({ ip: '127.0.0.1', hostnames: [name] })),
      nodeSelector: {
        'kubernetes.io/os': 'linux',
        'kubernetes.io/arch': kubernetes.architecture,
        ...kubernetes.nodeSelector,
      },
      imagePullSecrets: kubernetes.pullSecret === null ? [] : [{ name: kubernetes.pullSecret }],
      securityContext: {
        runAsNonRoot: true,
        runAsUser: USER,
        runAsGroup: USER,
        fsGroup: USER,
        fsGroupChangePolicy: 'OnRootMismatch',
        seccompProfile: { type: 'RuntimeDefault' },
      },
      volumes: [
        kind === 'lasting'
          ? { name: 'files', persistentVolumeClaim: { claimName: name } }
          : { name: 'files', emptyDir: { sizeLimit: String(kubernetes.diskBytes) } },
      ],
      initContainers: config.services.map((service) => sidecar(service, template)),
      containers: [
        {
          name: MAIN_CONTAINER,
          image,
          // `pilot image` pushes the same tag again when the image underneath has moved on.
          imagePullPolicy: 'Always',
          command: ['sh', '-c', literal(MAIN)],
          volumeMounts: [{ name: 'files', mountPath: FILES.root }],
          resources: resources(kubernetes, template),
          securityContext: UNPRIVILEGED,
          terminationMessagePolicy: 'FallbackToLogsOnError',
        },
      ],
    },
  };
}

export function containerOf(service: ServiceConfig): string {
  return `service-${service.name}`;
}

/** An init container that restarts is a sidecar: it ends when the main container does. */
function sidecar(service: ServiceConfig, template: PodTemplate): V1Container {
  return {
    name: containerOf(service),
    image: service.image,
    restartPolicy: 'Always',
    args: service.command?.map(literal),
    env: Object.entries(service.env).map(([name, value]) => ({ name, value: literal(value) })),
    resources: resources(SERVICE_REQUEST, template),
    securityContext: UNPRIVILEGED,
    terminationMessagePolicy: 'FallbackToLogsOnError',
  };
}

function resources(request: typeof SERVICE_REQUEST, { config, kubernetes }: PodTemplate): V1ResourceRequirements {
  return {
    requests: {
      cpu: String(Math.min(request.cpuRequest, kubernetes.cpuLimit)),
      memory: String(Math.min(request.memoryRequestBytes, config.memoryBytes)),
    },
    limits: { cpu: String(kubernetes.cpuLimit), memory: String(config.memoryBytes) },
  };
}

/** Kubernetes expands `$(NAME)` and `$$` in commands and variables. */
function literal(text: string): string {
  return text.replaceAll('$', () => '$$');
}
