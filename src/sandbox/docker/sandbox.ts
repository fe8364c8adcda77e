import type Docker from 'dockerode';
import { swallow } from '../../support/debug.js';
import { OWN_CONTAINER_FLAG } from '../relay/protocol.js';
import { openRelaySandbox } from '../relay-client/sandbox.js';
import type { Exit, Sandbox, SandboxSpec, Terminal } from '../sandbox.js';
import { attachTerminal, type Interactive, terminalVariables } from '../terminal.js';
import { PATHS, stopContainer } from './container.js';
import { withEngine } from './errors.js';
import { execLink } from './streams.js';

const RELAY = ['/opt/pilot/node', '/opt/pilot/relay/main.js', PATHS.clone, OWN_CONTAINER_FLAG];

/** Starts a stopped container and a relay in it. Closing the sandbox stops the container. */
export function startSandbox(container: Docker.Container, spec: SandboxSpec): Promise<Sandbox> {
  // A pilot killed between its attach and its start leaves stdin closed, and the next start only clears that.
  return withEngine('start a sandbox', () => start(container, spec).catch(() => start(container, spec)));
}

async function start(container: Docker.Container, spec: SandboxSpec): Promise<Sandbox> {
  // The engine closes the container's stdin when this connection ends, however pilot ends.
  const attachment = await container.attach({ stream: true, stdin: true, stdout: true, hijack: true });
  attachment.on('error', () => {}).resume();
  const tearDown = async (): Promise<void> => {
    attachment.end();
    // An engine that cannot be reached has lost the attachment too.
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
          withEngine('run a terminal', () => runOnTerminal(container, command, terminal)),
        tearDown,
      },
      spec,
    );
  } catch (error) {
    await tearDown();
    throw error;
  }
}

async function runOnTerminal(container: Docker.Container, command: Interactive, terminal: Terminal): Promise<Exit> {
  const exec = await container.exec({
    // Through a shell, because engines disagree on the exit code of a missing program.
    Cmd: ['sh', '-c', 'exec "$@"', 'sh', ...command.argv],
    Env: terminalVariables(command),
    WorkingDir: PATHS.clone,
    Tty: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
  });
  const socket = await exec.start({ hijack: true, stdin: true, Tty: true });
  await attachTerminal(terminal, {
    stdin: socket,
    stdout: socket,
    // The command may be over already, and then its size is of no interest.
    resize: (w, h) => void exec.resize({ h, w }).catch(swallow),
    hangUp: () => socket.destroy(),
  });
  const { ExitCode: code } = await exec.inspect();
  if (code === null) throw new Error('the link to the terminal was lost');
  return { code };
}
