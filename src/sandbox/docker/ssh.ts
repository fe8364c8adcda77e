import { spawn } from 'node:child_process';
import { Agent } from 'node:http';
import { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { Tail } from '../../support/tail.js';

/** Nobody is there to answer a prompt, and a link that has gone silent must end. */
const OPTIONS = ['BatchMode=yes', 'ConnectTimeout=10', 'ServerAliveInterval=15', 'ServerAliveCountMax=4'];

/**
 * Reaches an engine through the person's own `ssh`, as the docker command does, so their config, keys and known hosts
 * apply. dockerode's built-in client reads none of those, and accepts any host key.
 */
export class SshAgent extends Agent {
  readonly #args: string[];
  readonly #env: NodeJS.ProcessEnv;

  constructor(address: URL, env: NodeJS.ProcessEnv) {
    // Each connection costs a handshake, so they are used again.
    super({ keepAlive: true, maxFreeSockets: 2 });
    this.#args = sshArguments(address);
    this.#env = env;
  }

  override createConnection(): Duplex {
    return dial(this.#args, this.#env);
  }
}

export function sshArguments({ username, password, hostname, port, pathname }: URL): string[] {
  if (password !== '') throw new Error('ssh takes a key, not a password');
  if (!/^[\w./-]*$/.test(pathname)) throw new Error("the socket's path has characters that a shell would read");
  return [
    '-T',
    ...OPTIONS.flatMap((option) => ['-o', option]),
    ...(username === '' ? [] : ['-l', decodeURIComponent(username)]),
    ...(port === '' ? [] : ['-p', port]),
    '--',
    hostname.replace(/^\[|\]$/g, ''),
    'docker',
    ...(pathname.length > 1 ? ['--host', `unix://${pathname}`] : []),
    'system',
    'dial-stdio',
  ];
}

function dial(args: string[], env: NodeJS.ProcessEnv): Duplex {
  // In a group of its own, so that Ctrl-C leaves pilot the link to close its sandboxes over. It ends with its stdin.
  const ssh = spawn('ssh', args, { env, detached: true });
  const stderr = new Tail(2000);
  const connection = new Duplex({
    allowHalfOpen: false,
    read: (): void => void ssh.stdout.resume(),
    write: (chunk, _, done): void => void ssh.stdin.write(chunk, () => done()),
    final: (done): void => void ssh.stdin.end(() => done()),
    destroy(error, done): void {
      ssh.kill();
      ssh.stdout.resume();
      done(error);
    },
  });
  const fail = (reason: string): void => void connection.destroy(Object.assign(new Error(reason), { code: 'EPIPE' }));
  ssh.stdin.on('error', () => {});
  ssh.stdout.on('data', (chunk: Buffer) => {
    if (!connection.destroyed && !connection.push(chunk)) ssh.stdout.pause();
  });
  ssh.stderr.pipe(stderr);
  ssh.on('error', (error) => fail(`ssh did not start (${error.message})`));
  ssh.on('close', (code) => (code === 0 ? connection.push(null) : fail(stderr.text.trim() || 'ssh ended')));

  // What http.Agent expects of a socket. An idle one must not keep pilot from exiting.
  const handles = [ssh, ...ssh.stdio.filter((pipe) => pipe instanceof Socket)];
  return Object.assign(connection, {
    ref: () => handles.map((handle) => handle.ref()),
    unref: () => handles.map((handle) => handle.unref()),
    setKeepAlive: () => connection,
    setTimeout: () => connection,
  });
}
