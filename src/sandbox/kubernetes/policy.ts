import type { V1LabelSelector, V1NetworkPolicy } from '@kubernetes/client-node';
import type { Cluster } from './cluster.js';
import { callApi, ifAbsent } from './errors.js';
import { SEALED } from './labels.js';

export const POLICY_NAME = 'koryluspilot-deny-all';

const DENY_ALL: V1NetworkPolicy = {
  metadata: { name: POLICY_NAME },
  spec: { podSelector: { matchLabels: SEALED }, policyTypes: ['Ingress', 'Egress'] },
};

/** Creates the deny-all policy if it is missing. Policies add up, so it returns those that open such pods again. */
export async function ensurePolicy(
  { networking, namespace }: Cluster,
  pods: Record<string, string>[],
): Promise<string[]> {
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
