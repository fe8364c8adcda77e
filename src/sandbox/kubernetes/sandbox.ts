import type { ServiceConfig } from '../../config/config.js';
import { PATHS } from '../docker/container.js';
import { IMPATIENT_FLAG, OWN_CONTAINER_FLAG } from '../relay/protocol.js';
import { openRelaySandbox } from '../relay-client/sandbox.js';
import { closeOnError, type Exit, type Sandbox, SandboxFault, type SandboxSpec, type Terminal } from '../sandbox.js';
import { attachTerminal, type Interactive, terminalVariables } from '../terminal.js';
import { exec } from './exec.js';
import { containerOf, MAIN_CONTAINER, NODE, type PodTemplate } from './manifest.js';
import { abandonPod, type Pod, readHealthyPod } from './pods.js';
import { waitFor } from './wait.js';

const RELAY = [NODE, '/opt/pilot/relay/main.js', PATHS.clone, OWN_CONTAINER_FLAG, IMPATIENT_FLAG];

const TRY_DEADLINE_MS = 30_000;
/** Asked from inside, since the kubelet's own probe cannot see a service that listens on localhost alone. */
const CONNECTS = `require('node:net').connect({ port: Number(process.argv[1]), host: 'localhost', autoSelectFamily: true },
  () => process.exit(0))`;

/** Starts a relay in a running pod, and waits for its services. Closing the sandbox deletes the pod. */
export async function sandboxIn(pod: Pod, template: PodTemplate, spec: SandboxSpec): Promise<Sandbox> {
  const { config, kubernetes } = template;
  const link = await exec(pod, { container: MAIN_CONTAINER, argv: RELAY }).catch(async (error) => {
    await abandonPod(pod);
    throw error;
  });
  const sandbox = await openRelaySandbox(
    {
      kind: 'kubernetes',
      paths: PATHS,
      link,
      runOnTerminal: (command, terminal) => runOnTerminal(pod, command, terminal),
      async tearDown(): Promise<void> {
        link.hangUp();
        await abandonPod(pod);
      },
    },
    spec,
  );
  for (const service of config.services) {
    await closeOnError(sandbox, () => awaitService(pod, sandbox, service, kubernetes.startTimeout));
  }
  return sandbox;
}

async function runOnTerminal(pod: Pod, command: Interactive, terminal: Terminal): Promise<Exit> {
  // An exec has no variables or folder of its own. These land in the cluster's audit log, but hold no credential.
  const argv = ['sh', '-c', 'cd "$0" && exec env "$@"', PATHS.clone, ...terminalVariables(command), ...command.argv];
  const remote = await exec(pod, { container: MAIN_CONTAINER, argv, tty: true });
  await attachTerminal(terminal, remote);
  const code = await remote.code;
  if (code === null) throw new SandboxFault(`The terminal ended. ${await remote.ended}`, 'Run the command again.');
  return { code };
}

async function awaitService(pod: Pod, sandbox: Sandbox, service: ServiceConfig, timeout: number): Promise<void> {
  const isReady = await waitFor(timeout, async () => {
    await readHealthyPod(pod);
    return answers(pod, sandbox, service);
  });
  if (isReady) return;
  const sign = service.ready === null ? `port ${service.port} did not open` : `\`${service.ready}\` did not succeed`;
  throw new SandboxFault(
    `The service ${service.name} did not get ready: ${sign}.`,
    'Check its entry in sandbox.services, or raise kubernetes.start_timeout.',
  );
}

async function answers(pod: Pod, sandbox: Sandbox, service: ServiceConfig): Promise<boolean> {
  const { ready, port } = service;
  if (ready === null) {
    return port === null || (await sandbox.run({ argv: [NODE, '-e', CONNECTS, String(port)] })).code === 0;
  }
  const check = await exec(pod, { container: containerOf(service), argv: ['sh', '-c', `exec </dev/null; ${ready}`] });
  const deadline = setTimeout(check.hangUp, TRY_DEADLINE_MS);
  check.stdout.resume();
  return (await check.code.finally(() => clearTimeout(deadline))) === 0;
}
