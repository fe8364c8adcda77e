import { createReadStream, createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { type Command, type Sandbox, SandboxFault } from '../sandbox/sandbox.js';
import { isDiskFull } from '../support/errors.js';
import { Tail } from '../support/tail.js';
import { receiveBundle, UnusableTree, writeBundle } from './bundles.js';
import * as scripts from './clone-scripts.js';
import type { Hub } from './hub.js';

export interface Checkout {
  commit: string;
  branch: string;
  /** Names the piece of work. A clone that already has this ticket keeps its files, finished or not. */
  ticket: string;
  base?: RunBase;
}

/** The run's base, with `NAME-base` as its branch and the person's branch as its source. */
export interface RunBase {
  commit: string;
  branch: string;
  source: string;
}

/** A commit and the refs that name it in a clone, so that a command can compare with `main` as it does at home. */
export function baseRefs({ commit, branch, source }: RunBase): string[] {
  const sources = source === 'HEAD' ? [] : [`refs/heads/${source}`, `refs/remotes/origin/${source}`];
  return [commit, `refs/heads/${branch}`, ...sources];
}

/** A sandbox's working tree. Only bundles pass between it and the hub, and the host's git never runs in it. */
export class Clone {
  readonly #hub: Hub;
  readonly #sandbox: Sandbox;

  constructor(hub: Hub, sandbox: Sandbox) {
    this.#hub = hub;
    this.#sandbox = sandbox;
  }

  /** Returns the digest of the setup that last succeeded here. */
  async checkOut({ commit, branch, ticket, base }: Checkout): Promise<string> {
    const [hasTicket, setup = '', received = '', hasCommit] = await this.#inspect(commit);
    if (hasTicket === ticket) return setup;
    const args = [commit, branch, ticket, base ? baseRefs(base).join(' ') : ''];
    if (hasCommit === commit) await this.#must(scripts.RESET, args);
    else await this.#send(scripts.RESET, args, commit, /^[0-9a-f]{40}$/.test(received) ? received : null);
    return setup;
  }

  async isCheckedOut(): Promise<boolean> {
    const [ticket] = await this.#inspect('HEAD');
    return ticket !== '';
  }

  /** Brings the clone's files into the hub, and returns their tree. `commit` is what was checked out. */
  async takeTree(commit: string): Promise<string> {
    try {
      return await this.#take();
    } catch (error) {
      if (!(error instanceof UnusableTree)) throw error;
      // pilot's git directory is within the agent's reach, but it is only a cache.
      await this.#send(scripts.REBUILD_STORE, [commit], commit, null);
      return this.#take();
    }
  }

  /** Runs `setUp`, and remembers its digest if it succeeds. */
  async whileSettingUp(digest: string, setUp: () => Promise<boolean>): Promise<void> {
    const isIndexed = (await this.#run(scripts.BEFORE_SETUP, [])) === null;
    if ((await setUp()) && isIndexed) await this.#must(scripts.AFTER_SETUP, [digest]);
  }

  /** Puts a file outside the working tree, and returns its path there. */
  async putPrivateFile(name: string, content: string): Promise<string> {
    await this.#must(scripts.PUT_PRIVATE_FILE, [name], { stdin: content });
    return `${this.#sandbox.paths.private}/${name}`;
  }

  async #inspect(commit: string): Promise<string[]> {
    const stdout = new Tail(4096);
    await this.#must(scripts.INSPECT, [commit], { stdout });
    return stdout.text.split('\n');
  }

  #take(): Promise<string> {
    return this.#hub.withScratchFile(async (file) => {
      const stdout = createWriteStream(file);
      const [complaint] = await Promise.all([
        this.#run(scripts.TAKE, [], { stdout }).finally(() => stdout.end()),
        finished(stdout),
      ]);
      // A full disk is no fault of the agent's.
      if (complaint !== null && isDiskFull(complaint)) throw new Error(complaint);
      if (complaint !== null) throw new UnusableTree(`git cannot record the files in the clone:\n${complaint}`);
      return receiveBundle(this.#hub, file);
    });
  }

  #send(script: string, args: readonly string[], commit: string, known: string | null): Promise<void> {
    return this.#hub.withScratchFile(async (file) => {
      await writeBundle(this.#hub, file, commit, known);
      await this.#must(script, args, { stdin: createReadStream(file) });
    });
  }

  async #must(script: string, args: readonly string[], streams?: Omit<Command, 'argv'>): Promise<void> {
    const complaint = await this.#run(script, args, streams);
    if (complaint === null) return;
    throw new SandboxFault(
      `pilot could not prepare the clone in its sandbox:\n${complaint}`,
      'Check that the sandbox has git, sh and free disk space, then run again.',
    );
  }

  /** Returns the script's complaint, or null when it succeeded. */
  async #run(script: string, args: readonly string[], streams?: Omit<Command, 'argv'>): Promise<string | null> {
    const { paths } = this.#sandbox;
    const stderr = new Tail(2000);
    const argv = ['sh', '-c', script, 'sh', paths.clone, paths.private, ...args];
    const { code } = await this.#sandbox.run({ argv, stderr, ...streams });
    return code === 0 ? null : stderr.text.trim() || `exit code ${code}`;
  }
}
