import type { KeyedServer } from '../agents/abilities/mcp.js';
import type { AgentEvent } from '../agents/adapter.js';
import type { Credential } from '../agents/credentials.js';
import type { Script } from '../agents/scripted/script.js';
import type { Config } from '../config/config.js';
import type { Entry, Event } from '../core/format/events.js';
import type { RunState } from '../core/state/state.js';
import type { HiddenFile } from '../gate/hidden.js';
import type { Hub, Identity } from '../git/hub.js';
import type { Repository } from '../git/repository.js';
import type { Runtime } from '../sandbox/sandbox.js';
import type { Inbox } from '../store/inbox.js';
import type { Meter } from '../store/meter.js';
import type { RunFolders } from '../store/places.js';
import type { Clock } from '../support/clock.js';
import type { Environment } from '../support/environment.js';
import type { Turn } from './loop/turns.js';
import type { Sandboxes } from './workspace/sandboxes.js';

/** All that a step may use. */
export interface Context {
  /** As it was snapshotted. */
  config: Config;
  repository: Repository;
  /** The person's own, for the commands that run on their machine. */
  env: Environment;
  cacheDir: string;
  identity: Identity;
  hub: Hub;
  sandboxes: Sandboxes;
  /** Each role's credential, or the script that stands in for the model. */
  model: { script: Script } | { credentials: Map<string, Credential> };
  /** The MCP servers that roles name, with their keys. */
  servers: ReadonlyMap<string, KeyedServer>;
  /** False when the designer lacks a sign-in, a key or a sandbox in this run. */
  canReplan: boolean;
  /** The files of `gate.hidden`, as they were when the run began. */
  hidden: readonly HiddenFile[];
  meter: Meter;
  /** No step starts after this time, in milliseconds since the epoch. */
  deadline: number | null;
  run: RunFolders;
  clock: Clock;
  signal: AbortSignal;
  observer: Observer;
  inbox: Inbox;
  turn?: Turn | undefined;
  /** Records what the inbox holds. */
  takeReplies(): void;
  state(): RunState;
  /** For what must be on the disk before the step ends. */
  record(event: Event): void;
}

/** Follows a run, and has no say in it. */
export interface Observer {
  recorded(entry: Entry, state: RunState): void;
  agentActed(event: AgentEvent): void;
  /** What pilot itself is busy with. */
  doing(activity: string): void;
  /** The same observer, for which `doing` and `agentActed` are about this task. */
  about(task: string | null): Observer;
  tell(message: string): void;
  warn(message: string): void;
}

/** What the CLI hands to a run: this process's repository, folders, environment, clock and signals. */
export interface Machine extends Pick<Context, 'repository' | 'cacheDir' | 'env' | 'clock' | 'signal' | 'observer'> {
  dataDir: string;
  createRuntime(config: Config): Promise<Runtime>;
}
