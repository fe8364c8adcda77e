import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { exitCode, notStarted } from './relay/run-process.js';
import type { Command, Exit, Sandbox, Terminal } from './sandbox.js';

export type Interactive = Pick<Command, 'argv' | 'env'>;

export interface LocalProgram {
  argv: readonly string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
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
