import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { messageOf, PilotError } from '../../support/errors.js';
import { Tail } from '../../support/tail.js';
import { endProcesses } from '../relay/processes.js';
import { notStarted, runProcess, type Supervision } from '../relay/run-process.js';
import { type Command, type Exit, inputOf, type Sandbox, SandboxFault } from '../sandbox.js';
import { type Interactive, interactOnPipes, isTerminal, type LocalProgram, runOnLocalTerminal } from '../terminal.js';

export interface RunnerOptions {
  prefix: readonly string[];
  repoRoot: string;
  env: NodeJS.ProcessEnv;
  /** The folder on this machine that the runner must have as its working directory. Null when nothing lasts. */
  cloneDir: string | null;
  /** For scripted runs, whose model listens on this machine's loopback. */
  onConnection?: (connection: Duplex) => void;
}

interface Listener {
  url: string;
  close(): void;
}

const SUPERVISION: Supervision = {
  // A runner may have a container to stop.
  graceMs: 10_000,
  // Only the group: what left it, such as a shared ssh connection, is the runner's own business.
  endLeftovers: (group) => endProcesses((found) => found.group === group),
};

const PROBE_PREFIX = '.pilot-probe-';

/** A sandbox that is a command prefix of the person's own, such as `docker compose run --rm -T agent`. */
export async function openRunnerSandbox(options: RunnerOptions): Promise<Sandbox> {
  const running = new Set<Promise<Exit>>();
  const closed = new AbortController();
  const assertOpen = (): void => {
    if (closed.signal.aborted) throw new SandboxFault('The sandbox was closed.', 'Run the command again.');
  };
  const run = async (command: Command): Promise<Exit> => {
    assertOpen();
    const started = call(options, command, AbortSignal.any([closed.signal, command.signal ?? []].flat()));
    running.add(started);
    const exit = await started.finally(() => running.delete(started));
    assertOpen();
    return exit;
  };
  const clone = options.cloneDir === null ? '.' : await locateClone(run, options.prefix, options.cloneDir);
  const listener = options.onConnection && (await listen(options.onConnection));
  return {
    kind: 'runner',
    // Only the clone lasts from call to call, and `.git` is the one place in it that is not the working tree.
    paths: { clone, private: `${clone}/.git/pilot`, agentHome: `${clone}/.git/pilot/agent` },
    gateway: listener?.url ?? null,
    run,
    async interact(command, terminal): Promise<Exit> {
      if (!isTerminal(terminal)) return interactOnPipes(run, command, terminal);
      assertOpen();
      return runOnLocalTerminal(programOf(options, command), terminal);
    },
    async close(): Promise<void> {
      closed.abort();
      await Promise.allSettled(running);
      listener?.close();
    },
  };
}

async function listen(onConnection: (connection: Duplex) => void): Promise<Listener> {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).once('close', () => sockets.delete(socket));
    onConnection(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Starts a command as `prefix + argv` on this machine. */
async function call(options: RunnerOptions, command: Command, signal: AbortSignal): Promise<Exit> {
  const { stdout, stderr } = command;
  const stdin = inputOf(command);
  try {
    const { code } = await runProcess({ ...programOf(options, command), stdin, stdout, stderr, signal }, SUPERVISION);
    return { code };
  } catch (error) {
    const [runner] = options.prefix;
    if (runner !== undefined) {
      throw new SandboxFault(
        `The runner ${runner} could not be started: ${messageOf(error)}`,
        'Install it, or correct `runner` in the config.',
        { cause: error },
      );
    }
    const { code, message } = notStarted(command.argv, error);
    stderr?.write(message);
    return { code };
  } finally {
    stdin?.destroy();
  }
}

function programOf(options: RunnerOptions, { argv, env = {} }: Interactive): LocalProgram {
  // Set inside the runner, because a prefix need not pass its own environment on.
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const inside = assignments.length > 0 ? ['env', ...assignments, ...argv] : argv;
  return { argv: [...options.prefix, ...inside], env: options.env, cwd: options.repoRoot };
}

/**
 * Proves that the runner's working directory is the clone, and returns its path as seen from inside. pilot resets
 * that directory, so a runner that started in the person's checkout would destroy their work.
 */
async function locateClone(run: Sandbox['run'], prefix: readonly string[], cloneDir: string): Promise<string> {
  const name = `${PROBE_PREFIX}${randomUUID()}`;
  const token = randomUUID();
  const [stdout, stderr] = [new Tail(2000), new Tail(2000)];
  await mkdir(cloneDir, { recursive: true });
  try {
    await writeFile(join(cloneDir, name), `${token}\n`);
    await run({ argv: ['sh', '-c', 'cat "$1" && pwd', 'sh', name], stdout, stderr });
  } finally {
    await removeProbes(cloneDir);
  }

  const inside = new RegExp(`${token}\\n(/.*)`).exec(stdout.text)?.[1];
  if (inside !== undefined) return inside;
  throw new PilotError(
    `The runner \`${prefix.join(' ')}\` does not start its commands in ${cloneDir}.\n${stderr.text.trim()}`.trim(),
    `Make ${cloneDir} the runner's working directory, as a mount if need be, and give it no TTY.`,
  );
}

/** Also those that a killed pilot left, which would otherwise pass for an agent's work. */
async function removeProbes(cloneDir: string): Promise<void> {
  for (const name of await readdir(cloneDir)) {
    if (name.startsWith(PROBE_PREFIX)) await rm(join(cloneDir, name), { recursive: true, force: true });
  }
}
