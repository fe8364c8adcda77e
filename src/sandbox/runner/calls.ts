import { messageOf } from '../../support/errors.js';
import { inputOf } from '../input.js';
import { endProcesses } from '../relay/processes.js';
import { notStarted, runProcess, type Supervision } from '../relay/run-process.js';
import { type Command, type Exit, SandboxFault, type Terminal } from '../sandbox.js';
import { type Interactive, type LocalProgram, runOnLocalTerminal } from '../terminal.js';

export interface RunnerSetup {
  prefix: readonly string[];
  repoRoot: string;
  env: NodeJS.ProcessEnv;
}

const SUPERVISION: Supervision = {
  // A runner may have a container to stop.
  graceMs: 10_000,
  // Only the group: what left it, such as a shared ssh connection, is the runner's own business.
  endLeftovers: (group) => endProcesses((found) => found.group === group),
};

/** Starts each command as `prefix + argv` on this machine. */
export class RunnerCalls {
  readonly #setup: RunnerSetup;
  readonly #running = new Set<Promise<Exit>>();
  readonly #closed = new AbortController();

  constructor(setup: RunnerSetup) {
    this.#setup = setup;
  }

  async run(command: Command): Promise<Exit> {
    this.#assertOpen();
    const call = this.#call(
      command,
      AbortSignal.any([this.#closed.signal, ...(command.signal ? [command.signal] : [])]),
    );
    this.#running.add(call);
    try {
      const exit = await call;
      this.#assertOpen();
      return exit;
    } finally {
      this.#running.delete(call);
    }
  }

  async runOnTerminal(command: Interactive, terminal: Terminal): Promise<Exit> {
    this.#assertOpen();
    return runOnLocalTerminal(this.#program(command), terminal);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.allSettled(this.#running);
  }

  async #call(command: Command, signal: AbortSignal): Promise<Exit> {
    const { stdout, stderr } = command;
    const stdin = inputOf(command);
    try {
      const { code } = await runProcess({ ...this.#program(command), stdin, stdout, stderr, signal }, SUPERVISION);
      return { code };
    } catch (error) {
      const [runner] = this.#setup.prefix;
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

  #program({ argv, env = {} }: Interactive): LocalProgram {
    // Set inside the runner, because a prefix need not pass its own environment on.
    const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const inside = assignments.length > 0 ? ['env', ...assignments, ...argv] : argv;
    return { argv: [...this.#setup.prefix, ...inside], env: this.#setup.env, cwd: this.#setup.repoRoot };
  }

  #assertOpen(): void {
    if (this.#closed.signal.aborted) throw new SandboxFault('The sandbox was closed.', 'Run the command again.');
  }
}
