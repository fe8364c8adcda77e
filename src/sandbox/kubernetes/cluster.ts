import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { CoreV1Api, KubeConfig, NetworkingV1Api } from '@kubernetes/client-node';
import type { KubernetesConfig } from '../../config/config.js';
import { messageOf, PilotError } from '../../support/errors.js';

/** One namespace of one cluster. */
export interface Cluster {
  kubeconfig: KubeConfig;
  core: CoreV1Api;
  networking: NetworkingV1Api;
  namespace: string;
}

/** Reads the kubeconfig as kubectl does. The client's own default reads `process.env`, and guesses at a server. */
export function clusterOf(config: KubernetesConfig, env: NodeJS.ProcessEnv): Cluster {
  const paths = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(env.HOME ?? '/', '.kube/config')];
  const files = paths.filter((path) => existsSync(path)).map(load);
  if (files.length === 0) {
    throw new PilotError(`There is no kubeconfig at ${paths.join(' or ')}.`, 'Set KUBECONFIG to that of your cluster.');
  }
  const kubeconfig = new KubeConfig();
  // Look-ups take the first entry of a name, so the first file wins.
  kubeconfig.loadFromOptions({
    clusters: files.flatMap(({ clusters }) => clusters),
    users: files.flatMap(({ users }) => users),
    contexts: files.flatMap(({ contexts }) => contexts),
    currentContext: config.context ?? files.find(({ currentContext }) => currentContext)?.currentContext ?? '',
  });
  const context = kubeconfig.getContextObject(kubeconfig.currentContext);
  if (context === null || kubeconfig.getCurrentCluster() === null) {
    throw new PilotError(
      kubeconfig.currentContext === ''
        ? 'The kubeconfig chooses no context.'
        : `The kubeconfig has no context "${kubeconfig.currentContext}" with a cluster.`,
      'Set kubernetes.context to one from `kubectl config get-contexts`.',
    );
  }
  return {
    kubeconfig,
    core: kubeconfig.makeApiClient(CoreV1Api),
    networking: kubeconfig.makeApiClient(NetworkingV1Api),
    namespace: config.namespace ?? (context.namespace || 'default'),
  };
}

function load(path: string): KubeConfig {
  const file = new KubeConfig();
  try {
    file.loadFromFile(path);
    return file;
  } catch (cause) {
    // Further lines quote the file, which holds credentials.
    const [reason] = cause instanceof TypeError ? ['it is empty, or has another shape'] : messageOf(cause).split('\n');
    throw new PilotError(`${path} is not a kubeconfig: ${reason}`, 'Mend it, or set KUBECONFIG to another.', { cause });
  }
}
