import { finished } from 'node:stream/promises';
import type Docker from 'dockerode';
import { swallow } from '../../support/debug.js';
import type { Exit, Terminal } from '../sandbox.js';
import type { Interactive } from '../terminal.js';

/** Runs a command on a terminal inside the container, and joins the person's terminal to it. */
export async function runOnContainerTerminal(
  container: Docker.Container,
  command: Interactive & { cwd: string },
  { stdin, stdout }: Terminal,
): Promise<Exit> {
  const exec = await container.exec({
    // Through a shell, because engines disagree on the exit code of a missing program.
    Cmd: ['sh', '-c', 'exec "$@"', 'sh', ...command.argv],
    Env: Object.entries({ TERM: 'xterm-256color', ...command.env }).map(([name, value]) => `${name}=${value}`),
    WorkingDir: command.cwd,
    Tty: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
  });
  const socket = await exec.start({ hijack: true, stdin: true, Tty: true });
  // The command may be over already, and then its size is of no interest.
  const resize = (): void => void exec.resize({ h: stdout.rows, w: stdout.columns }).catch(swallow);
  const wasRaw = stdin.isRaw;
  try {
    stdin.setRawMode(true);
    stdout.on('resize', resize);
    resize();
    stdin.pipe(socket).pipe(stdout, { end: false });
    await finished(socket, { writable: false });
  } finally {
    stdout.off('resize', resize);
    stdin.unpipe(socket).pause();
    stdin.setRawMode(wasRaw);
    socket.destroy();
  }
  const { ExitCode: code } = await exec.inspect();
  if (code === null) throw new Error('the link to the terminal was lost');
  return { code };
}
