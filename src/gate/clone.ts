import { createReadStream, createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import type { LeftOut } from '../core/format/records.js';
import { appendPack, receiveBundle, UnusableTree, writeBundle } from '../git/bundles.js';
import type { Hub } from '../git/hub.js';
import { isPlain, type Layout, layoutOf } from '../git/linked/layout.js';
import { ADVANCE, REBUILD_STORE, RESET, receiveArgs, resetArgs } from '../git/scripts/check-out.js';
import { INSPECT, PUT_PRIVATE_FILE } from '../git/scripts/prelude.js';
import { AFTER_SETUP, BEFORE_SETUP, TAKE } from '../git/scripts/take.js';
import { readTaken, type Taken } from '../git/take.js';
import { type Command, type Sandbox, SandboxFault } from '../sandbox/sandbox.js';
import { isDiskFull } from '../support/errors.js';
import { Tail } from '../support/tail.js';

export interface Checkout {
  commit: string;
  branch: string;
  /** Names the piece of work. A clone that already has this key keeps its files, finished or not. */
  checkoutKey: string;
  base?: RunBase;
  /** From the take that made `commit`. Its edits under submodules are laid again, for the agent to move or undo. */
  leftOut?: LeftOut;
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
  async checkOut({ commit, branch, checkoutKey, base, leftOut }: Checkout): Promise<string> {
    const [[currentKey, setup = '', received = '', hasCommit], layout] = await Promise.all([
      this.#inspect(commit),
      layoutOf(this.#hub, commit, leftOut?.inSubmodules),
    ]);
    if (currentKey === checkoutKey) return setup;
    const args = await resetArgs(this.#hub, layout, { branch, checkoutKey, refs: base ? baseRefs(base) : [] });
    if (hasCommit === layout.edited && layout.submodules.length === 0) await this.#must(RESET, args);
    else await this.#send(RESET, args, layout, /^[0-9a-f]{40}$/.test(received) ? received : null);
    return setup;
  }

  /**
   * A quicker checkout, for a clone in which nothing has run since `from` was checked out, and whose files will not be
   * taken. False when the commits need a whole one.
   */
  advance(from: string, to: string): Promise<boolean> {
    return this.#hub.withScratchFile(async (file) => {
      const [plain] = await Promise.all([
        Promise.all([from, to].map((commit) => isPlain(this.#hub, commit))),
        appendPack(this.#hub, file, [to], from),
      ]);
      return plain.every(Boolean) && (await this.#run(ADVANCE, [to], { stdin: createReadStream(file) })) === null;
    });
  }

  /** For a clone that others start from: its files stay, and are no piece of work. */
  async forgetCheckout(): Promise<void> {
    await this.putPrivateFile('ticket', '');
  }

  async isCheckedOut(): Promise<boolean> {
    const [checkoutKey] = await this.#inspect('HEAD');
    return checkoutKey !== '';
  }

  /** Brings the clone's files into the hub. `commit` is what was checked out, and `start` is where the task began. */
  async take(commit: string, start = commit): Promise<Taken> {
    try {
      return await this.#take(start);
    } catch (error) {
      if (!(error instanceof UnusableTree)) throw error;
      // pilot's git directory is within the agent's reach, but it is only a cache.
      const layout = await layoutOf(this.#hub, commit);
      await this.#send(REBUILD_STORE, await receiveArgs(this.#hub, layout), layout, null);
      return this.#take(start);
    }
  }

  async takeTree(commit: string): Promise<string> {
    return (await this.take(commit)).tree;
  }

  /** Runs `setUp`, then notes what it made, which is no agent's work. Its digest is remembered if it succeeds. */
  async whileSettingUp(digest: string, setUp: () => Promise<boolean>): Promise<void> {
    const isIndexed = (await this.#run(BEFORE_SETUP, [])) === null;
    const hasSucceeded = await setUp();
    if (isIndexed) await this.#must(AFTER_SETUP, [hasSucceeded ? digest : '']);
  }

  /** Puts a file outside the working tree, and returns its path there. */
  async putPrivateFile(name: string, content: Command['stdin']): Promise<string> {
    await this.#must(PUT_PRIVATE_FILE, [name], { stdin: content });
    return `${this.#sandbox.paths.private}/${name}`;
  }

  async #inspect(commit: string): Promise<string[]> {
    const stdout = new Tail(4096);
    await this.#must(INSPECT, [commit], { stdout });
    return stdout.text.split('\n');
  }

  #take(start: string): Promise<Taken> {
    return this.#hub.withScratchFile(async (file) => {
      const stdout = createWriteStream(file);
      const [complaint] = await Promise.all([
        this.#run(TAKE, [], { stdout }).finally(() => stdout.end()),
        finished(stdout),
      ]);
      // A full disk is no fault of the agent's.
      if (complaint !== null && isDiskFull(complaint)) throw new Error(complaint);
      if (complaint !== null) throw new UnusableTree(`git cannot record the files in the clone:\n${complaint}`);
      return readTaken(this.#hub, await receiveBundle(this.#hub, file), start);
    });
  }

  #send(script: string, args: readonly string[], layout: Layout, known: string | null): Promise<void> {
    return this.#hub.withScratchFile(async (file) => {
      await writeBundle(this.#hub, file, layout, known);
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
