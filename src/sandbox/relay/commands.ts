import { mkdirSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { endProcesses, type LiveProcess, listProcesses } from './processes.js';
import { MARK_VARIABLE, type RunRequest, type RunResponse } from './protocol.js';
import { notStarted, runProcess } from './run-process.js';

interface Entry {
  stdin?: Readable;
  stdout?: Writable;
  stderr?: Writable;
  group?: number;
  /** Until then, any process in the container may be this command's. */
  exited: boolean;
  stopper: AbortController;
}

const GRACE_MS = 3000;

/** The commands under way, by mark. */
export class Commands {
  readonly #entries = new Map<string, Entry>();
  readonly #clone: string;
  /** The container's own processes. Null on a machine that is shared with others. */
  readonly #residents: Set<number> | null;
  #closing = false;

  constructor(clone: string, ownContainer: boolean) {
    this.#clone = clone;
    this.#residents = ownContainer ? new Set(listProcesses().map(({ pid }) => pid)) : null;
  }

  entry(mark: string): Entry {
    const entry = this.#entries.get(mark) ?? { exited: false, stopper: new AbortController() };
    this.#entries.set(mark, entry);
    return entry;
  }

  async run(mark: string, request: RunRequest): Promise<RunResponse> {
    const entry = this.entry(mark);
    const { stdin, stdout, stderr, stopper } = entry;
    const env = { ...process.env, PWD: this.#clone, ...request.env, [MARK_VARIABLE]: mark };
    if (this.#closing) stopper.abort();
    try {
      // The command before may have removed it.
      mkdirSync(this.#clone, { recursive: true });
      return await runProcess(
        { argv: request.argv, env, cwd: this.#clone, stdin, stdout, stderr, signal: stopper.signal },
        {
          graceMs: GRACE_MS,
          onStart: (group) => {
            entry.group = group;
          },
          endLeftovers: () => this.#endLeftovers(mark),
        },
      );
    } catch (error) {
      const { code, message } = notStarted(request.argv, error);
      stderr?.write(message);
      return { code, stdoutBytes: 0, stderrBytes: Buffer.byteLength(message) };
    } finally {
      this.#entries.delete(mark);
      stdin?.unpipe().resume();
      stdout?.end();
      stderr?.end();
    }
  }

  stop(mark: string): void {
    this.#entries.get(mark)?.stopper.abort();
  }

  /** For a command that ran outside the relay, and is over. */
  async release(mark: string): Promise<void> {
    await this.#endLeftovers(mark);
    this.#entries.delete(mark);
  }

  async endAll(): Promise<void> {
    this.#closing = true;
    await Promise.all([...this.#entries.keys()].map((mark) => this.#endLeftovers(mark)));
  }

  #endLeftovers(mark: string): Promise<void> {
    const entry = this.entry(mark);
    entry.exited = true;
    return endProcesses((found) => found.mark === mark || found.group === entry.group || this.#isStray(found));
  }

  #isStray({ pid }: LiveProcess): boolean {
    if (this.#residents === null || this.#residents.has(pid)) return false;
    return [...this.#entries.values()].every(({ exited }) => exited);
  }
}
