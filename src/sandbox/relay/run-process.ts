import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { Readable, type Writable } from 'node:stream';
import { openOutputPipes } from './pipes.js';
import { sendSignal } from './processes.js';
import type { RunResponse } from './protocol.js';
import { feed, OutputCopy } from './streams.js';

export interface Launch {
  argv: readonly string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
  stdin: Readable | undefined;
  stdout: Writable | undefined;
  stderr: Writable | undefined;
  signal: AbortSignal;
}

export interface Supervision {
  /** The time between SIGTERM and SIGKILL. */
  graceMs: number;
  onStart?(group: number): void;
  endLeftovers(group: number): Promise<void>;
}

interface Started {
  child: ChildProcess;
  stdout: Readable;
  stderr: Readable;
}

/** Runs a program in a process group of its own. It rejects only when the program cannot be started. */
export async function runProcess(launch: Launch, supervision: Supervision): Promise<RunResponse> {
  if (launch.signal.aborted) return { code: exitCode(null, 'SIGTERM'), stdoutBytes: 0, stderrBytes: 0 };
  const { child, stdout, stderr } = start(launch);
  const group = child.pid;
  if (group === undefined) {
    stdout.destroy();
    stderr.destroy();
    throw (await once(child, 'error'))[0];
  }
  supervision.onStart?.(group);

  let killer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    if (killer !== undefined || child.exitCode !== null || child.signalCode !== null) return;
    sendSignal(-group, 'SIGTERM');
    killer = setTimeout(() => sendSignal(-group, 'SIGKILL'), supervision.graceMs);
  };
  launch.signal.addEventListener('abort', stop);
  if (launch.stdin && child.stdin) feed(launch.stdin, child.stdin, stop);
  const out = new OutputCopy(stdout, launch.stdout, stop);
  const err = new OutputCopy(stderr, launch.stderr, stop);

  await once(child, 'exit');
  clearTimeout(killer);
  launch.signal.removeEventListener('abort', stop);
  await supervision.endLeftovers(group);
  const [stdoutBytes, stderrBytes] = await Promise.all([out.drain(), err.drain()]);
  return { code: exitCode(child.exitCode, child.signalCode), stdoutBytes, stderrBytes };
}

export function exitCode(code: number | null, signal: NodeJS.Signals | null): number {
  return code ?? 128 + constants.signals[signal ?? 'SIGKILL'];
}

/** What a shell would say and return for a program that it could not start. */
export function notStarted(argv: readonly string[], error: unknown): { code: number; message: string } {
  const missing = error instanceof Error && 'code' in error && error.code === 'ENOENT';
  return missing
    ? { code: 127, message: `${argv[0]}: command not found\n` }
    : { code: 126, message: `${argv[0]}: cannot be run: ${String(error)}\n` };
}

function start({ argv: [program = '', ...args], env, cwd, stdin }: Launch): Started {
  const pipes = openOutputPipes();
  const [out, err] = pipes ?? [];
  try {
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: [stdin ? 'pipe' : 'ignore', out?.writerFd ?? 'pipe', err?.writerFd ?? 'pipe'],
    });
    return {
      child,
      stdout: out?.reader ?? child.stdout ?? Readable.from([]),
      stderr: err?.reader ?? child.stderr ?? Readable.from([]),
    };
  } catch (error) {
    for (const { reader } of pipes ?? []) reader.destroy();
    throw error;
  } finally {
    for (const { writerFd } of pipes ?? []) closeSync(writerFd);
  }
}
