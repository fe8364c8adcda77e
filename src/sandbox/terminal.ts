import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { exitCode, notStarted } from './relay/run-process.js';
import type { Command, Exit, Sandbox, Terminal } from './sandbox.js';

export type Interactive = Pick<Command, 'argv' | 'env'>;

export interface LocalProgram {
  argv: readonly string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** A terminal in a container or a pod. */
interface RemoteTerminal {
  stdin: Writable;
  stdout: Readable;
  resize(columns: number, rows: number): void;
  hangUp(): void;
}

export function isTerminal({ stdin, stdout }: Terminal): boolean {
  return stdin.isTTY === true && stdout.isTTY === true;
}

export async function interactOnPipes(run: Sandbox['run'], command: Interactive, terminal: Terminal): Promise<Exit> {
  // `run` destroys its input, and the person's must outlive the command.
  const stdin = terminal.stdin.pipe(new PassThrough());
  try {
    return await run({ ...command, stdin, stdout: terminal.stdout, stderr: terminal.stderr });
  } finally {
    terminal.stdin.unpipe(stdin).pause();
  }
}

/** Hands the terminal itself to a program on this machine. */
export async function runOnLocalTerminal({ argv, env, cwd }: LocalProgram, terminal: Terminal): Promise<Exit> {
  const [program = '', ...args] = argv;
  try {
    const child = spawn(program, args, { cwd, env, stdio: [terminal.stdin, terminal.stdout, terminal.stderr] });
    await once(child, 'exit');
    return { code: exitCode(child.exitCode, child.signalCode) };
  } catch (error) {
    const { code, message } = notStarted(argv, error);
    terminal.stderr.write(message);
    return { code };
  }
}

/** A command's variables on a remote terminal, as `NAME=value`. */
export function terminalVariables({ env }: Interactive): string[] {
  return Object.entries({ TERM: 'xterm-256color', ...env }).map(([name, value]) => `${name}=${value}`);
}

/** Joins the person's terminal to a remote one, until the output of that ends. */
export async function attachTerminal({ stdin, stdout }: Terminal, remote: RemoteTerminal): Promise<void> {
  const resize = (): void => remote.resize(stdout.columns, stdout.rows);
  const wasRaw = stdin.isRaw;
  try {
    stdin.setRawMode(true);
    stdout.on('resize', resize);
    resize();
    stdin.pipe(remote.stdin);
    remote.stdout.pipe(stdout, { end: false });
    await finished(remote.stdout, { writable: false });
  } finally {
    stdout.off('resize', resize);
    stdin.unpipe(remote.stdin).pause();
    stdin.setRawMode(wasRaw);
    remote.hangUp();
  }
}
