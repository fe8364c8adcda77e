import type Docker from 'dockerode';
import type { SandboxConfig, ServiceConfig } from '../../config/config.js';
import { serviceNames } from '../../config/tables/sandbox.js';
import { digest } from '../../support/digest.js';
import { messageOf } from '../../support/errors.js';
import type { SandboxPaths, SandboxSpec } from '../sandbox.js';
import { ifPresent, withEngine } from './errors.js';
import { labelled, labelName, labels } from './labels.js';

export interface ContainerTemplate extends Pick<SandboxSpec, 'key' | 'signIn'> {
  kind: 'lasting' | 'fresh';
  owner: string;
  image: string;
  limits: Pick<SandboxConfig, 'memoryBytes' | 'pids' | 'vacatedName'>;
  services: readonly ServiceConfig[];
  /** Only to install packages, with nothing of an agent's inside. */
  asRoot?: boolean;
}

/** Made by images/Dockerfile. */
export const PATHS: SandboxPaths = { clone: '/pilot/clone', private: '/pilot/private', agentHome: '/pilot/agent' };

/** With no network, the engine leaves a container's own name out of /etc/hosts, and Java's getLocalHost fails. */
const HOSTNAME = 'pilot-sandbox';

/** Ends when its stdin does, which is when pilot lets go of it or dies. The container ends with it. */
const KEEP_ALIVE = ['sh', '-c', 'while read -r line; do :; done'];

/**
 * A stopped container that fits the template: the lasting one that is there, if it still fits, or else a new one.
 * `startingImage` is the template's image with files on top, and is asked for only to make a new one.
 */
export async function stoppedContainer(
  docker: Docker,
  template: ContainerTemplate,
  startingImage?: () => Promise<string>,
): Promise<Docker.Container> {
  const { kind, owner, key, signIn } = template;
  const name = `pilot-${readable(key.role)}-${digest([owner, kind, key.project, key.plan, key.lane, key.role])}`;
  const settings = containerSettings(template);
  const kept = await withEngine('create a sandbox', () => keptContainer(docker, template, name, digest(settings)));
  if (kept !== null) return kept;
  const Image = (await startingImage?.()) ?? template.image;
  return withEngine('create a sandbox', async () => {
    if (signIn !== undefined) {
      await docker.createVolume({ Name: signInVolume(owner, signIn), Labels: labels({ owner, kind: 'sign-in' }) });
    }
    const Labels = { ...settings.Labels, ...labels({ settings: digest(settings) }) };
    return docker.createContainer({ ...settings, Image, name, Labels });
  });
}

/** Clears the name of whatever cannot be used again. */
async function keptContainer(
  docker: Docker,
  template: ContainerTemplate,
  name: string,
  settings: string,
): Promise<Docker.Container | null> {
  const serving = labelled({ ...keyLabels(template), serves: template.kind });
  await removeContainers(docker, await docker.listContainers({ all: true, filters: serving }));
  const found = await ifPresent(docker.getContainer(name).inspect());
  if (!found) return null;
  const container = docker.getContainer(found.Id);
  const fits = template.kind === 'lasting' && found.Config.Labels[labelName('settings')] === settings;
  // One that never started holds no work, and would exit at once if the attach of a killed pilot reached it.
  const isKept = fits && ['running', 'exited'].includes(found.State.Status);
  await (isKept ? stopContainer(container) : removeContainer(container));
  return isKept ? container : null;
}

export async function stopContainer(container: Docker.Container): Promise<void> {
  await ifPresent(container.stop({ t: 0 }));
}

/** Its unnamed volumes go with it. A sign-in has a name, and stays. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  try {
    await ifPresent(container.remove({ force: true, v: true }));
  } catch (error) {
    if (!messageOf(error).includes('already in progress')) throw error;
    // Its name stays taken until the other removal has ended.
    await ifPresent(container.wait({ condition: 'removed' }));
  }
}

/** Services go first: Podman keeps a container while another shares its network. */
export async function removeContainers(docker: Docker, found: readonly Docker.ContainerInfo[]): Promise<void> {
  for (const services of [true, false]) {
    const batch = found.filter(({ Labels }) => (Labels[labelName('kind')] === 'service') === services);
    await Promise.all(batch.map(({ Id }) => removeContainer(docker.getContainer(Id))));
  }
}

export function keyLabels({ owner, key }: ContainerTemplate): Record<string, string> {
  return { owner, project: key.project, plan: key.plan, lane: String(key.lane), role: key.role };
}

function containerSettings(template: ContainerTemplate): Docker.ContainerCreateOptions {
  const { kind, owner, signIn, image, limits, services, asRoot } = template;
  return {
    Image: image,
    Hostname: HOSTNAME,
    Entrypoint: KEEP_ALIVE,
    Cmd: [],
    Healthcheck: { Test: ['NONE'] },
    User: asRoot ? '0:0' : '1000:1000',
    OpenStdin: true,
    StdinOnce: true,
    Labels: labels({ ...keyLabels(template), kind }),
    HostConfig: {
      Init: true,
      NetworkMode: 'none',
      ExtraHosts: [HOSTNAME, ...serviceNames({ ...limits, services })].map((name) => `${name}:127.0.0.1`),
      CapDrop: asRoot ? ['NET_RAW'] : ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      Memory: limits.memoryBytes,
      MemorySwap: limits.memoryBytes,
      PidsLimit: limits.pids,
      Mounts:
        signIn === undefined ? [] : [{ Type: 'volume', Source: signInVolume(owner, signIn), Target: PATHS.agentHome }],
    },
  };
}

function signInVolume(owner: string, signIn: string): string {
  return `pilot-sign-in-${readable(signIn)}-${digest([owner, signIn])}`;
}

function readable(name: string): string {
  return name.replace(/[^\w-]/g, '').slice(0, 30);
}
