import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Sandbox } from '../sandbox.js';
import { interactOnPipes, isTerminal } from '../terminal.js';
import { RunnerCalls, type RunnerSetup } from './calls.js';
import { locateClone } from './probe.js';

export interface RunnerOptions extends RunnerSetup {
  /** The folder on this machine that the runner must have as its working directory. Null when nothing lasts. */
  cloneDir: string | null;
  /** For scripted runs, whose model listens on this machine's loopback. */
  onConnection?: (connection: Duplex) => void;
}

interface Listener {
  url: string;
  close(): void;
}

/** A sandbox that is a command prefix of the person's own, such as `docker compose run --rm -T agent`. */
export async function openRunnerSandbox(options: RunnerOptions): Promise<Sandbox> {
  const calls = new RunnerCalls(options);
  const run: Sandbox['run'] = (command) => calls.run(command);
  const clone = options.cloneDir === null ? '.' : await locateClone(run, options.prefix, options.cloneDir);
  const listener = options.onConnection && (await listen(options.onConnection));
  return {
    kind: 'runner',
    // Only the clone lasts from call to call, and `.git` is the one place in it that is not the working tree.
    paths: { clone, private: `${clone}/.git/pilot`, agentHome: `${clone}/.git/pilot/agent` },
    gateway: listener?.url ?? null,
    run,
    interact: (command, terminal) =>
      isTerminal(terminal) ? calls.runOnTerminal(command, terminal) : interactOnPipes(run, command, terminal),
    async close(): Promise<void> {
      await calls.close();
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
