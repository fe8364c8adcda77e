import { randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { V1ObjectMeta } from '@kubernetes/client-node';
import { digest } from '../../support/digest.js';
import { hasCode } from '../../support/errors.js';
import { labelled, labels } from '../docker/labels.js';
import type { SandboxKey } from '../sandbox.js';

/** Whose pod or volume this is, and what for. */
export interface Identity {
  owner: string;
  kind: 'lasting' | 'fresh' | 'check';
  key: SandboxKey;
}

/** The label that the network policy selects. */
export const SEALED = labels({ network: 'none' });

/** A label's value has strict rules and a plan's name has none, so labels hold digests and annotations the names. */
export function metadataOf(identity: Identity): V1ObjectMeta {
  const { owner, kind, key } = identity;
  return {
    labels: labels({
      owner,
      kind,
      project: digest(key.project),
      plan: digest([key.project, key.plan]),
      key: keyOf(identity),
    }),
    annotations: labels({ ...key }),
  };
}

export function nameOf(identity: Identity): string {
  const { role, lane } = identity.key;
  return `pilot-${role.replace(/[^a-z0-9]/g, '').slice(0, 20)}-${lane}-${keyOf(identity)}`;
}

export function ofKey(identity: Identity): string {
  return selector({ key: keyOf(identity) });
}

/** A null plan stands for all of the project's. */
export function ofPlan(owner: string, project: string, plan: string | null): string {
  return selector(plan === null ? { owner, project: digest(project) } : { owner, plan: digest([project, plan]) });
}

export function selector(values: Record<string, string>): string {
  return labelled(values).label.join(',');
}

/** Random, because two people who share a namespace may well have the same home folder and the same plan. */
export async function ownerOf(dataDir: string): Promise<string> {
  const id = randomUUID();
  const [path, draft] = [join(dataDir, 'kubernetes.owner'), join(dataDir, `.${id}`)];
  await mkdir(dataDir, { recursive: true });
  await writeFile(draft, id, { flush: true });
  try {
    // A link is made whole or not at all, and never replaces that of a pilot that came first.
    await link(draft, path);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  } finally {
    await rm(draft);
  }
  return digest(await readFile(path, 'utf8'));
}

function keyOf({ owner, kind, key }: Identity): string {
  return digest([owner, kind, key.project, key.plan, key.lane, key.role]);
}
