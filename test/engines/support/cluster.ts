import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { V1Pod } from '@kubernetes/client-node';
import { execa } from 'execa';
import { stringify } from 'smol-toml';
import { onTestFinished } from 'vitest';
import { parseConfig } from '../../../src/config/parse.js';
import { uplinkOf } from '../../../src/sandbox/broker/uplink.js';
import { createKubernetesRuntime } from '../../../src/sandbox/kubernetes/runtime.js';
import { withSandboxSettings } from '../../../src/sandbox/settings.js';
import { shippedPath } from '../../../src/support/shipped.js';
import { closingAfterTest } from '../../support/sandboxes.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { cacheDir, TOOLS, testImage } from '../../support/test-machine.js';
import { ci, ENGINES_DIR } from './engines.js';
import { forwarder } from './forwarder.js';

export type TestCluster = Awaited<ReturnType<typeof startCluster>>;

export interface Tables {
  sandbox?: object;
  kubernetes?: object;
}

/** The cluster has this small image without any registry. */
export const BUSYBOX = 'pilot.test/busybox:1';

const dir = join(ENGINES_DIR, 'cluster');
const run = join(dir, 'run');
const RBAC = /### RBAC.*?```yaml\n(.*?)```/s.exec(readFileSync(shippedPath('docs/remote.md'), 'utf8'))?.[1] ?? '';

/** As the administrator. pilot never gets these rights. */
async function kubectl(args: string[], input = '') {
  return (await execa(shippedPath('.ci/cluster'), ['kubectl', dir, ...args], { input })).stdout;
}

export async function startCluster(dockerHost: string) {
  const link = await forwarder({ path: join(run, 'api.sock') });
  const registry = await forwarder({ path: join(run, 'registry.sock') });
  await ci('cluster', ['start', dir, String(registry.port)], { DOCKER_HOST: dockerHost });

  /** Applies the manual's manifest, and returns the environment of someone who has only what that grants. */
  async function grant(namespace: string) {
    const renamed = RBAC.replaceAll('namespace: pilot', `namespace: ${namespace}`);
    await kubectl(['apply', '-f', '-'], renamed.replace('name: pilot', `name: ${namespace}`));
    const token = await kubectl(['-n', namespace, 'create', 'token', 'pilot', '--duration', '12h']);
    const cluster = { server: `https://127.0.0.1:${link.port}`, 'certificate-authority': 'api.crt' };
    const kubeconfig = {
      'current-context': 'team',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'pilot', user: { token } }],
      contexts: [{ name: 'team', context: { cluster: 'test', user: 'pilot', namespace } }],
    };
    writeFiles(run, { [`${namespace}.conf`]: JSON.stringify(kubeconfig) });
    return { KUBECONFIG: join(run, `${namespace}.conf`) };
  }
  const env = await grant('pilot');

  /** The tables of a config that uses this cluster. Its one small node has to hold several pods. */
  const config = ({ sandbox, kubernetes }: Tables = {}) => ({
    roles: { implementer: { tool: 'claude', auth: 'token' }, reviewer: { tool: 'codex', auth: 'api-key' } },
    sandbox: { runtime: 'kubernetes', image: testImage, node_image: testImage, memory: '2g', ...sandbox },
    kubernetes: { repository: `127.0.0.1:${registry.port}/team/pilot`, cpu_request: 0.1, ...kubernetes },
  });
  const settings = (tables?: Tables) => {
    const { sandbox, kubernetes } = parseConfig(stringify(config(tables)), 'koryluspilot.toml');
    return { config: sandbox, kubernetes };
  };
  const pods = async (namespace = 'pilot'): Promise<V1Pod[]> =>
    JSON.parse(await kubectl(['-n', namespace, 'get', 'pods', '-o', 'json'])).items;

  return {
    env,
    link,
    grant,
    config,
    settings,
    kubectl,
    pods,
    runningPods: async () => (await pods()).filter(({ status }) => !['Succeeded', 'Failed'].includes(status.phase)),
    /** Its sandboxes are closed when the test ends. */
    async runtime(tables?: Tables, more: { env?: NodeJS.ProcessEnv; dataDir?: string } = {}) {
      const dataDir = more.dataDir ?? scratchDir();
      const options = { dataDir, repoRoot: dataDir, cacheDir, tools: TOOLS, env, ...settings(tables), ...more };
      return closingAfterTest(
        withSandboxSettings(await createKubernetesRuntime(options), options.config, uplinkOf({}, null, dataDir)),
      );
    },
    emptyAfterTest() {
      onTestFinished(async () => void (await kubectl(['-n', 'pilot', 'delete', 'pods,pvc', '--all'])));
    },
    async stop() {
      link.close();
      registry.close();
      await ci('cluster', ['stop', dir]);
    },
  };
}
