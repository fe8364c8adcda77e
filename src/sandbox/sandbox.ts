import { type Duplex, Readable, type Writable } from 'node:stream';
import { PilotError } from '../support/errors.js';

/** A place where untrusted commands run. */
export interface Sandbox {
  readonly kind: 'docker' | 'kubernetes' | 'host' | 'runner';
  readonly paths: SandboxPaths;
  /** The broker's address as seen from inside, such as `http://127.0.0.1:4000`. Null when there is none. */
  readonly gateway: string | null;
  /**
   * Runs a command in the clone. It resolves once the command and all that it started have ended, and all output
   * has been written. A missing program exits 127. It rejects only with a `SandboxFault`.
   */
  run(command: Command): Promise<Exit>;
  /** Runs a command on the person's terminal, or on plain pipes when they have none. */
  interact(command: Pick<Command, 'argv' | 'env'>, terminal: Terminal): Promise<Exit>;
  /** Ends every process. Safe to call twice, and after a fault. */
  close(): Promise<void>;
}

/** Absolute paths as seen from inside. A runner without a clone has only relative ones. */
export interface SandboxPaths {
  /** The working tree. */
  clone: string;
  /** For pilot's own files. It is no part of the working tree, and lasts as long as the clone. */
  private: string;
  /** The agent CLI's home. It holds the role's sign-in when the sandbox was opened with one. */
  agentHome: string;
}

export interface Command {
  argv: readonly string[];
  /** Laid over the sandbox's own environment. */
  env?: Readonly<Record<string, string>>;
  /** A stream is destroyed when the command is over. If it fails before, the command is stopped. */
  stdin?: string | Buffer | Readable;
  /** Written with back-pressure and never ended, so one stream may take both. Output without a stream is dropped. */
  stdout?: Writable;
  stderr?: Writable;
  /** Aborting sends SIGTERM, then SIGKILL after a short grace. `run` still resolves. */
  signal?: AbortSignal;
}

export interface Exit {
  /** 128 plus the signal's number when a signal ended it. */
  code: number;
}

export interface Terminal {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
}

export interface SandboxKey {
  project: string;
  plan: string;
  lane: number;
  role: string;
}

export interface SandboxSpec {
  key: SandboxKey;
  /** Names a sign-in of this user's, which outlives every sandbox and appears at `paths.agentHome`. */
  signIn?: string;
  /** For a sandbox that runs none of the project's commands. */
  withoutServices?: boolean;
  /** Servers on the loopback of pilot's machine, as `localhost:4873`, which a container reaches by the same address. */
  forwarded?: readonly string[];
  /** Takes each connection that is made to `gateway`. */
  onConnection(connection: Duplex): void;
}

export interface Snapshot {
  /** Changes whenever `prepare` would leave something else behind. The runtime adds its own image to it. */
  digest: string;
  /** What `prepare` starts from, in place of an empty sandbox. */
  parent?: Snapshot;
  /** For a fresh sandbox: unless the snapshot is prepared already, an empty one will do. */
  isOptional?: boolean;
  /** Fills a new sandbox. If it throws, nothing is kept and the error passes through. */
  prepare(sandbox: Sandbox): Promise<void>;
}

/** The same snapshot, with `around` wrapped round its preparation and its parent's. */
export function wrapPreparation(
  snapshot: Snapshot | undefined,
  around: (sandbox: Sandbox, prepare: Snapshot['prepare']) => Promise<void>,
): Snapshot | undefined {
  return (
    snapshot && {
      ...snapshot,
      parent: wrapPreparation(snapshot.parent, around),
      prepare: (sandbox) => around(sandbox, snapshot.prepare),
    }
  );
}

/** For setting up a sandbox that nobody else holds yet, and so nobody else would close. */
export async function closeOnError<T>(sandbox: Sandbox, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}

/** Makes sandboxes of one kind. */
export interface Runtime {
  /** The key's lasting sandbox: its files are there again the next time. A new one starts as the snapshot does. */
  open(spec: SandboxSpec, snapshot?: Snapshot): Promise<Sandbox>;
  /** A sandbox that closing destroys. It starts as a copy of the snapshot, which is prepared at most once. */
  openFresh(spec: SandboxSpec, snapshot?: Snapshot): Promise<Sandbox>;
  /** Ends and removes what a killed run of the plan left, but for the files of its lasting sandboxes. */
  sweep(project: string, plan: string): Promise<void>;
  /** Removes a plan's sandboxes, in every lane and role. Sign-ins stay. */
  discard(project: string, plan: string): Promise<void>;
}

/** How many snapshots a runtime keeps before it removes the oldest. */
export const KEPT_SNAPSHOTS = 3;

/** The sandbox itself broke, which says nothing about the command that was running in it. */
export class SandboxFault extends PilotError {}

/** Whatever makes sandboxes has stopped answering, as it does while it restarts. */
export class SandboxOutage extends SandboxFault {}

export function inputOf({ stdin }: Pick<Command, 'stdin'>): Readable | undefined {
  if (typeof stdin !== 'string' && !Buffer.isBuffer(stdin)) return stdin;
  return Readable.from(slices(typeof stdin === 'string' ? Buffer.from(stdin) : stdin));
}

/** HTTP/2 counts a whole write against its memory limit, however little of it can be sent. */
function* slices(bytes: Buffer): Generator<Buffer> {
  const size = 256 * 1024;
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}
