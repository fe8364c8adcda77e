import { readdir, rm } from 'node:fs/promises';
import type { Config } from '../../config/config.js';
import { orElse } from '../../support/debug.js';
import type { Cleaned, Cleaning } from '../cleaning.js';
import { clusterOf } from './cluster.js';
import { ofPlan, ownerOf } from './labels.js';
import { removePods } from './pods.js';
import { archivesOf } from './snapshots.js';
import { removeVolumes } from './volumes.js';

/** Removes pods, the volumes that outlast them, and the archives of what `setup` made. It starts no pod. */
export async function cleanCluster(cleaning: Cleaning, kubernetes: Config['kubernetes']): Promise<Cleaned> {
  const { dataDir, project, plan } = cleaning;
  const cluster = clusterOf(kubernetes, cleaning.env);
  const selector = ofPlan(await ownerOf(dataDir), project, plan);
  await removePods(cluster, selector, kubernetes.startTimeout);
  const sandboxes = await removeVolumes(cluster, selector);
  if (!cleaning.snapshots) return { sandboxes, snapshots: 0 };
  const archives = await readdir(archivesOf(dataDir, project)).catch(orElse([]));
  await rm(archivesOf(dataDir, project), { recursive: true, force: true });
  return { sandboxes, snapshots: archives.length };
}
