import { existsSync } from 'node:fs';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { digest } from '../../support/digest.js';
import { PilotError } from '../../support/errors.js';
import { closeOnError, type Runtime, type Sandbox, type SandboxSpec, type Snapshot } from '../sandbox.js';
import { clusterOf } from './cluster.js';
import { type KubernetesOptions, registryImage } from './image.js';
import { ofPlan, ownerOf } from './labels.js';
import { sealNetwork } from './network-check.js';
import { removePods, startPod } from './pods.js';
import { sandboxIn } from './sandbox.js';
import { ARCHIVE_SUFFIX, archivesOf, restoreIfNew, restoreSnapshot, saveSnapshot } from './snapshots.js';
import { removeVolumes } from './volumes.js';

/** Sandboxes as sealed pods. It throws when the cluster cannot seal them, unless the config accepts that. */
export async function createKubernetesRuntime(options: KubernetesOptions): Promise<Runtime> {
  const { config, kubernetes, dataDir, onProgress } = options;
  const cluster = clusterOf(kubernetes, options.env);
  const { repo, tag } = await registryImage(options);
  const base = { owner: await ownerOf(dataDir), image: `${repo}:${tag}`, config, kubernetes };
  await sealNetwork(cluster, base, onProgress);
  if (kubernetes.acceptOpenNetwork) {
    options.onWarning?.('kubernetes.accept_open_network is set: agents may reach whatever a pod of this cluster can.');
  }
  // Lanes that want the same snapshot wait for the first to prepare it.
  const preparations = new PQueue({ concurrency: 1 });

  const launch = async (kind: 'lasting' | 'fresh', spec: SandboxSpec): Promise<Sandbox> => {
    if (spec.signIn !== undefined) {
      throw new PilotError('A sign-in cannot be kept on Kubernetes.', `Give ${spec.key.role} another \`auth\`.`);
    }
    const services = spec.withoutServices ? [] : config.services;
    const template = { ...base, config: { ...config, services }, kind, key: spec.key, sealed: true };
    return sandboxIn(await startPod(cluster, template, onProgress), template, spec);
  };
  const archiveOf = async (spec: SandboxSpec, snapshot: Snapshot): Promise<string> => {
    const name = digest([base.image, snapshot.digest, snapshot.parent?.digest]) + ARCHIVE_SUFFIX;
    const path = join(archivesOf(dataDir, spec.key.project), name);
    if (existsSync(path)) return path;
    const parent = snapshot.parent && (await archiveOf(spec, snapshot.parent));
    const sandbox = await launch('fresh', spec);
    try {
      if (parent !== undefined) await restoreSnapshot(sandbox, parent);
      await snapshot.prepare(sandbox);
      await saveSnapshot(sandbox, path);
    } finally {
      await sandbox.close();
    }
    return path;
  };
  const sweep = (project: string, plan: string): Promise<void> =>
    removePods(cluster, ofPlan(base.owner, project, plan), kubernetes.startTimeout);

  return {
    async open(spec, snapshot): Promise<Sandbox> {
      const sandbox = await launch('lasting', spec);
      if (!snapshot) return sandbox;
      await closeOnError(sandbox, () => restoreIfNew(sandbox, () => preparations.add(() => archiveOf(spec, snapshot))));
      return sandbox;
    },

    async openFresh(spec, snapshot): Promise<Sandbox> {
      if (!snapshot) return launch('fresh', spec);
      const archive = await preparations.add(() => archiveOf(spec, snapshot));
      const sandbox = await launch('fresh', spec);
      await closeOnError(sandbox, () => restoreSnapshot(sandbox, archive));
      return sandbox;
    },

    sweep,

    async discard(project, plan): Promise<void> {
      await sweep(project, plan);
      await removeVolumes(cluster, ofPlan(base.owner, project, plan));
    },
  };
}
