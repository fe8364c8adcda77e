import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { V1LabelSelector, V1NetworkPolicy } from '@kubernetes/client-node';
import { PilotError } from '../../support/errors.js';
import { closeOnError, type Sandbox, SandboxFault } from '../sandbox.js';
import type { Cluster } from './cluster.js';
import { callApi, ifAbsent } from './errors.js';
import { metadataOf, SEALED, selector } from './labels.js';
import { NODE, type PodTemplate } from './manifest.js';
import { abandonPod, hasEnded, listPods, readHealthyPod, startPod } from './pods.js';
import { sandboxIn } from './sandbox.js';
import { waitFor } from './wait.js';

type Base = Omit<PodTemplate, 'kind' | 'key' | 'sealed'>;

/** One of the check's two pods, listening. */
interface ProbePod {
  sandbox: Sandbox;
  address: string;
}

const PORT = 4191;
/** A plugin may apply a new policy a moment after the pods have started. */
const SETTLING_MS = 10_000;
const BLOCKED = 3;
const LISTEN = `require('node:net').createServer((socket) => socket.destroy()).listen(${PORT}, () => console.log())`;
const CONNECT = `const blocked = () => process.exit(${BLOCKED});
require('node:net').connect(${PORT}, process.argv[1], () => process.exit(0)).on('error', blocked).setTimeout(3000, blocked)`;
const ACCEPT = 'To let agents reach whatever a pod can, set kubernetes.accept_open_network = true.';

const POLICY_NAME = 'koryluspilot-deny-all';

const DENY_ALL: V1NetworkPolicy = {
  metadata: { name: POLICY_NAME },
  spec: { podSelector: { matchLabels: SEALED }, policyTypes: ['Ingress', 'Egress'] },
};

/** Puts the policy in place, and throws unless it seals a sandbox or the config accepts that it may not. */
export async function sealNetwork(cluster: Cluster, base: Base, onProgress?: (message: string) => void): Promise<void> {
  const key = { project: '', plan: randomUUID(), lane: 0, role: '' };
  const sandboxes = (['lasting', 'fresh'] as const).map((kind) => ({
    ...metadataOf({ owner: base.owner, kind, key }).labels,
    ...SEALED,
  }));
  const openers = await ensurePolicy(cluster, sandboxes);
  if (base.kubernetes.acceptOpenNetwork) return;
  if (openers.length > 0) {
    throw new PilotError(
      `The network policy ${openers.join(' and ')} in ${cluster.namespace} lets traffic reach or leave pilot's pods.`,
      `Use a namespace without it, or make it leave out pods labelled koryluspilot.network. ${ACCEPT}`,
    );
  }

  onProgress?.('Checking that the cluster enforces the network policy');
  for (const left of (await listPods(cluster, selector({ owner: base.owner, kind: 'check' }))).filter(hasEnded)) {
    await abandonPod({ cluster, name: left.metadata?.name ?? '' });
  }
  const config = { ...base.config, services: [] };
  const open = (role: string, sealed: boolean): Promise<ProbePod> =>
    openProbePod(cluster, { ...base, config, kind: 'check', key: { ...key, role }, sealed }, onProgress);
  const opening = [open('sealed', true), open('outside', false)] as const;
  const settled = await Promise.allSettled(opening);
  try {
    const probes = await Promise.all(opening);
    if (await waitFor(SETTLING_MS, async () => (await findLeak(...probes)) === null)) return;
    const leak = await findLeak(...probes);
    if (leak === null) return;
    throw new PilotError(
      `This cluster does not enforce the network policy ${POLICY_NAME}: ${leak}.`,
      `Ask its administrator for a network plugin that does, such as Calico or Cilium. ${ACCEPT}`,
    );
  } finally {
    await Promise.all(settled.map((each) => (each.status === 'fulfilled' ? each.value.sandbox.close() : null)));
  }
}

async function findLeak(sealed: ProbePod, outside: ProbePod): Promise<string | null> {
  // A failed connection proves nothing unless there was something to connect to.
  if ((await Promise.all([connects(sealed, sealed), connects(outside, outside)])).includes(false)) throw inconclusive();
  const [getsOut, letsIn] = await Promise.all([connects(sealed, outside), connects(outside, sealed)]);
  if (getsOut) return 'a sealed pod reached another pod';
  return letsIn ? 'another pod reached a sealed pod' : null;
}

async function openProbePod(
  cluster: Cluster,
  template: PodTemplate,
  onProgress?: (message: string) => void,
): Promise<ProbePod> {
  const pod = await startPod(cluster, template, onProgress);
  const sandbox = await sandboxIn(pod, template, { key: template.key, onConnection: (each) => each.destroy() });
  return closeOnError(sandbox, async () => {
    const stdout = new PassThrough();
    const listening = sandbox.run({ argv: [NODE, '-e', LISTEN], stdout });
    await Promise.race([once(stdout, 'data'), listening]);
    const address = (await readHealthyPod(pod)).status?.podIP;
    if (address === undefined) throw inconclusive();
    return { sandbox, address };
  });
}

async function connects(from: ProbePod, to: ProbePod): Promise<boolean> {
  const { code } = await from.sandbox.run({ argv: [NODE, '-e', CONNECT, to.address] });
  if (code !== 0 && code !== BLOCKED) throw inconclusive();
  return code === 0;
}

function inconclusive(): SandboxFault {
  return new SandboxFault(
    'pilot could not check the network policy, because its two pods could not even reach themselves.',
    `Run the command again. ${ACCEPT}`,
  );
}

/** Creates the deny-all policy if it is missing. Policies add up, so it returns those that open such pods again. */
async function ensurePolicy({ networking, namespace }: Cluster, pods: Record<string, string>[]): Promise<string[]> {
  const { items } = await callApi('list network policies', networking.listNamespacedNetworkPolicy({ namespace }));
  if (!items.some(({ metadata }) => metadata?.name === POLICY_NAME)) {
    const creating = networking.createNamespacedNetworkPolicy({ namespace, body: DENY_ALL });
    await callApi('create a network policy', ifAbsent(creating));
  }
  return items
    .filter(({ spec }) => [...(spec?.ingress ?? []), ...(spec?.egress ?? [])].length > 0)
    .filter(({ spec }) => pods.some((labels) => selects(spec?.podSelector ?? {}, labels)))
    .map(({ metadata }) => metadata?.name ?? '');
}

export function selects(selector: V1LabelSelector, labels: Record<string, string>): boolean {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  return (
    Object.entries(matchLabels).every(([name, value]) => labels[name] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = labels[key];
      const matches = value !== undefined && (operator.includes('Exist') || (values ?? []).includes(value));
      return operator === 'In' || operator === 'Exists' ? matches : !matches;
    })
  );
}
