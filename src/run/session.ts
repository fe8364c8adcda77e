import { join } from 'node:path';
import type { Config } from '../config/config.js';
import type { Event } from '../core/format/events.js';
import type { Message } from '../core/format/replies.js';
import type { RunState } from '../core/state/state.js';
import { baseSnapshot } from '../gate/snapshots.js';
import { Hub } from '../git/hub.js';
import type { Repository } from '../git/repository.js';
import type { Runtime, Snapshot } from '../sandbox/sandbox.js';
import { Inbox } from '../store/inbox.js';
import { Journal } from '../store/journal.js';
import { Ledger } from '../store/ledger.js';
import { Meter } from '../store/meter.js';
import { usagePath } from '../store/places.js';
import { PilotError } from '../support/errors.js';
import { withLock } from '../support/lock.js';
import type { Context, Machine } from './context.js';
import { commandRunner } from './deps.js';
import type { RunResources } from './open/resources.js';
import { Sandboxes } from './workspace/sandboxes.js';

// What every command that changes a run needs.

type Log = Pick<Journal, 'state' | 'append'>;

export interface Session {
  journal: Log;
  hub: Hub;
  config: Config;
  resources: RunResources;
  dir: string;
  deadline: number | null;
}

/** An agent that tries name after name must not fill the journal. */
const MAX_REFUSALS = 200;

/** `dir` is the plan's folder, relative to the repository. */
export function holdingRun<T>(dir: string, { root }: Repository, work: () => Promise<T>): Promise<T> {
  return withLock(join(root, dir), work, () => {
    throw new PilotError(
      'Another pilot is running this plan, or has a shell open on it.',
      'Follow it with `pilot status` or `pilot logs -f`, or end it first.',
    );
  });
}

/** For a command that changes a run which has begun. */
export function withJournal<T>(
  dir: string,
  { repository, clock }: Machine,
  work: (journal: Journal) => Promise<T>,
): Promise<T> {
  return holdingRun(dir, repository, async () => {
    const journal = Journal.open(join(repository.root, dir), clock.now);
    if (journal === null) throw new PilotError('This plan has not been run.', 'Start it with `pilot run`.');
    return work(journal);
  });
}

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
  { journal, hub, config, dir }: Omit<Session, 'resources' | 'deadline'>,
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
      const runner = commandRunner(`${dir}/logs/base/setup-${++startedRoles}`, { ...machine, config });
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
  const { journal, hub, config, resources, dir, deadline } = session;
  const sandboxes = openSandboxes(session, resources.runtime, machine);
  const record = recorder(journal, machine);
  const meter = new Meter({
    ledger: new Ledger(join(machine.repository.root, usagePath(journal.state.script === null ? null : dir))),
    config: config.usage,
    now: machine.clock.now,
    onReadings: (account, readings): void => record({ type: 'quota_read', account, readings }),
    warn: (message): void => machine.observer.warn(message),
  });
  const inbox = new Inbox(join(machine.repository.root, dir));
  const log = {
    state: (): RunState => journal.state,
    record,
    takeReplies: (): void => takeReplies(inbox, journal, machine),
  };
  try {
    return await use({ ...machine, ...resources, ...log, config, hub, sandboxes, meter, deadline, runDir: dir, inbox });
  } finally {
    await sandboxes.close();
  }
}
