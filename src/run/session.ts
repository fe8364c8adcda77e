import { join } from 'node:path';
import type { Config } from '../config/config.js';
import type { Event } from '../core/format/events.js';
import type { Message } from '../core/format/replies.js';
import type { RunState } from '../core/state/state.js';
import { baseSnapshot } from '../gate/snapshots.js';
import { Hub } from '../git/hub.js';
import type { Runtime, Snapshot } from '../sandbox/sandbox.js';
import { Inbox } from '../store/inbox.js';
import type { Journal } from '../store/journal.js';
import { Ledger } from '../store/ledger.js';
import { Meter } from '../store/meter.js';
import type { RunFolders } from '../store/places.js';
import type { Context, Machine } from './context.js';
import { commandRunner } from './deps.js';
import type { RunResources } from './open/resources.js';
import { Sandboxes } from './workspace/sandboxes.js';

// What every command that changes a run needs.

type Log = Pick<Journal, 'run' | 'state' | 'append'>;

export interface Session {
  journal: Log;
  hub: Hub;
  config: Config;
  resources: RunResources;
  deadline: number | null;
  /** The run whose made-up quota a scripted one shares. */
  sharesQuotaWith?: RunFolders | undefined;
}

/** An agent that tries name after name must not fill the journal. */
const MAX_REFUSALS = 200;

export function recorder(journal: Log, { observer }: Machine): (event: Event) => void {
  return (event) => {
    for (const entry of journal.append(event)) observer.recorded(entry, journal.state);
  };
}

/** Posts the messages, and records all that the inbox then holds. */
export function takeReplies(
  inbox: Inbox,
  journal: Log,
  { observer }: Machine,
  messages: readonly Message[] = [],
): void {
  inbox.post(messages);
  inbox.deliver(journal, (entry) => observer.recorded(entry, journal.state));
}

/** `config` is needed wherever the hub will fill a sandbox. */
export function openHub(
  project: string,
  { dataDir, env }: Pick<Machine, 'dataDir' | 'env'>,
  config?: Config,
): Promise<Hub> {
  return Hub.open(join(dataDir, project, 'hub.git'), env, config?.sandbox.without);
}

export function openSandboxes(
  { journal, hub, config }: Omit<Session, 'resources' | 'deadline'>,
  runtime: Runtime | null,
  machine: Machine,
): Sandboxes {
  const { repository, dataDir, env } = machine;
  const { project, name, script } = journal.state;
  let startedRoles = 0;
  return new Sandboxes({
    config,
    runtime,
    project,
    plan: name,
    repoRoot: repository.root,
    dataDir,
    env,
    scripted: script !== null,
    async startingPoint(): Promise<Snapshot | undefined> {
      if (config.sandbox.setup.length === 0) return undefined;
      const runner = commandRunner(`${journal.run.copies}/logs/base/setup-${++startedRoles}`, { ...machine, config });
      return baseSnapshot({ hub, base: journal.state.base, config: config.sandbox, runner, env });
    },
    onRefused(refusal): void {
      const known = journal.state.refusedHosts;
      const isNew = !known.some(({ role, host }) => role === refusal.role && host === refusal.host);
      if (isNew && known.length < MAX_REFUSALS) recorder(journal, machine)({ type: 'host_refused', ...refusal });
    },
  });
}

/** Gives steps all that they may use, and closes their sandboxes afterwards. */
export async function withContext<T>(
  session: Session,
  machine: Machine,
  use: (context: Context) => Promise<T>,
): Promise<T> {
  const { journal, hub, config, resources, deadline } = session;
  const { run } = journal;
  const sandboxes = openSandboxes(session, resources.runtime, machine);
  const record = recorder(journal, machine);
  const meter = new Meter({
    ledger: Ledger.of(session.sharesQuotaWith ?? run, journal.state.script !== null),
    config: config.usage,
    now: machine.clock.now,
    onReadings: (account, readings): void => record({ type: 'quota_read', account, readings }),
    warn: (message): void => machine.observer.warn(message),
  });
  const inbox = new Inbox(run.record);
  const log = {
    state: (): RunState => journal.state,
    record,
    takeReplies: (): void => takeReplies(inbox, journal, machine),
  };
  try {
    return await use({ ...machine, ...resources, ...log, config, hub, sandboxes, meter, deadline, run, inbox });
  } finally {
    await sandboxes.close();
  }
}
