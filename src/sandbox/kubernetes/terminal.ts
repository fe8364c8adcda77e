import { finished } from 'node:stream/promises';
import { type Exit, SandboxFault, type Terminal } from '../sandbox.js';
import type { Interactive } from '../terminal.js';
import { exec } from './exec.js';
import { MAIN_CONTAINER } from './manifest.js';
import type { Pod } from './pods.js';

/** Runs a command on a terminal inside the pod, and joins the person's terminal to it. */
export async function runOnPodTerminal(
  pod: Pod,
  command: Interactive & { cwd: string },
  { stdin, stdout }: Terminal,
): Promise<Exit> {
  // An exec has no variables or folder of its own. These land in the cluster's audit log, but hold no credential.
  const variables = Object.entries({ TERM: 'xterm-256color', ...command.env }).map((pair) => pair.join('='));
  const argv = ['sh', '-c', 'cd "$0" && exec env "$@"', command.cwd, ...variables, ...command.argv];
  const remote = await exec(pod, { container: MAIN_CONTAINER, argv, tty: true });
  const resize = (): void => remote.resize(stdout.columns, stdout.rows);
  const wasRaw = stdin.isRaw;
  try {
    stdin.setRawMode(true);
    stdout.on('resize', resize);
    resize();
    stdin.pipe(remote.stdin);
    remote.stdout.pipe(stdout, { end: false });
    await finished(remote.stdout);
  } finally {
    stdout.off('resize', resize);
    stdin.unpipe(remote.stdin).pause();
    stdin.setRawMode(wasRaw);
    remote.hangUp();
  }
  const code = await remote.code;
  if (code === null) throw new SandboxFault(`The terminal ended. ${await remote.ended}`, 'Run the command again.');
  return { code };
}
