import { PATHS } from '../docker/container.js';
import { IMPATIENT_FLAG, OWN_CONTAINER_FLAG } from '../relay/protocol.js';
import { openRelaySandbox } from '../relay-client/sandbox.js';
import type { Sandbox, SandboxSpec } from '../sandbox.js';
import { exec } from './exec.js';
import { type Blueprint, MAIN_CONTAINER, NODE } from './manifest.js';
import { abandonPod, type Pod } from './pods.js';
import { awaitService } from './services.js';
import { runOnPodTerminal } from './terminal.js';

const RELAY = [NODE, '/opt/pilot/relay/main.js', PATHS.clone, OWN_CONTAINER_FLAG, IMPATIENT_FLAG];

/** Starts a relay in a running pod, and waits for its services. Closing the sandbox deletes the pod. */
export async function sandboxIn(pod: Pod, blueprint: Blueprint, spec: SandboxSpec): Promise<Sandbox> {
  const { config, kubernetes } = blueprint;
  const link = await exec(pod, { container: MAIN_CONTAINER, argv: RELAY }).catch(async (error) => {
    await abandonPod(pod);
    throw error;
  });
  const sandbox = await openRelaySandbox(
    {
      kind: 'kubernetes',
      paths: PATHS,
      link,
      runOnTerminal: (command, terminal) => runOnPodTerminal(pod, { ...command, cwd: PATHS.clone }, terminal),
      async tearDown(): Promise<void> {
        link.hangUp();
        await abandonPod(pod);
      },
    },
    spec,
  );
  try {
    for (const service of config.services) await awaitService(pod, sandbox, service, kubernetes.startTimeout);
  } catch (error) {
    await sandbox.close();
    throw error;
  }
  return sandbox;
}
