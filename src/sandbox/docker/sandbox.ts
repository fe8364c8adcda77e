import type Docker from 'dockerode';
import { swallow } from '../../support/debug.js';
import { OWN_CONTAINER_FLAG } from '../relay/protocol.js';
import { openRelaySandbox } from '../relay-client/sandbox.js';
import type { Sandbox, SandboxSpec } from '../sandbox.js';
import { type Blueprint, PATHS, stopContainer } from './container.js';
import { withEngine } from './errors.js';
import { withServices } from './services.js';
import { execLink } from './streams.js';
import { runOnContainerTerminal } from './terminal.js';

type Disposal = (container: Docker.Container) => Promise<void>;

const RELAY = ['/opt/pilot/node', '/opt/pilot/relay/main.js', PATHS.clone, OWN_CONTAINER_FLAG];

/** Starts the blueprint's container, and its services beside it. */
export async function launchSandbox(
  docker: Docker,
  { container, blueprint, spec }: { container: Docker.Container; blueprint: Blueprint; spec: SandboxSpec },
  dispose?: Disposal,
): Promise<Sandbox> {
  return withServices(await startSandbox(container, spec, dispose), { docker, blueprint, main: container });
}

/** Starts a stopped container and a relay in it. Closing the sandbox stops the container, then disposes of it. */
export function startSandbox(container: Docker.Container, spec: SandboxSpec, dispose?: Disposal): Promise<Sandbox> {
  return withEngine('start a sandbox', async () => {
    // A pilot killed between its attach and its start leaves stdin closed, and the next start only clears that.
    const sandbox = await start(container, spec).catch(() => start(container, spec));
    let closing: Promise<void> | undefined;
    const close = async (): Promise<void> => {
      await sandbox.close();
      // The next open of this key removes what could not be removed now.
      await dispose?.(container).catch(swallow);
    };
    return { ...sandbox, close: () => (closing ??= close()) };
  });
}

async function start(container: Docker.Container, spec: SandboxSpec): Promise<Sandbox> {
  // The engine closes the container's stdin when this connection ends, however pilot ends.
  const lifeline = await container.attach({ stream: true, stdin: true, stdout: true, hijack: true });
  lifeline.on('error', () => {}).resume();
  const tearDown = async (): Promise<void> => {
    lifeline.end();
    // An engine that cannot be reached has lost the lifeline too.
    await stopContainer(container).catch(swallow);
  };
  try {
    await container.start();
    return await openRelaySandbox(
      {
        kind: 'docker',
        paths: PATHS,
        link: await execLink(container, RELAY),
        runOnTerminal: (command, terminal) =>
          withEngine('run a terminal', () =>
            runOnContainerTerminal(container, { ...command, cwd: PATHS.clone }, terminal),
          ),
        tearDown,
      },
      spec,
    );
  } catch (error) {
    await tearDown();
    throw error;
  }
}
