import type { ServiceConfig } from '../../config/config.js';
import { type Sandbox, SandboxFault } from '../sandbox.js';
import { exec } from './exec.js';
import { containerOf, NODE } from './manifest.js';
import { type Pod, readHealthyPod } from './pods.js';
import { waitFor } from './wait.js';

const TRY_DEADLINE_MS = 30_000;
/** Asked from inside, since the kubelet's own probe cannot see a service that listens on localhost alone. */
const CONNECTS = `require('node:net').connect({ port: Number(process.argv[1]), host: 'localhost', autoSelectFamily: true },
  () => process.exit(0))`;

export async function awaitService(pod: Pod, sandbox: Sandbox, service: ServiceConfig, timeout: number): Promise<void> {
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
