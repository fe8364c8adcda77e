import { join } from 'node:path';
import type { Config } from '../config/config.js';
import { Hub } from '../hub/hub.js';
import type { Runtime } from '../sandbox/sandbox.js';
import type { Event } from '../state/events.js';
import type { Journal } from '../state/journal.js';
import { tryLock } from '../state/lock.js';
import { PilotError } from '../support/errors.js';
import type { Machine } from './equipment.js';
import { Sandboxes } from './sandboxes.js';

// What every command that changes a run needs.

/** An agent that tries name after name must not fill the journal. */
const MAX_REFUSALS = 200;

/** `dir` is the plan's folder, relative to the repository. */
export async function holdingRun<T>(dir: string, { repository }: Machine, work: () => Promise<T>): Promise<T> {
  const lock = await tryLock(join(repository.root, dir));
  if (lock === null) {
    throw new PilotError(
      'Another pilot is running this plan, or has a shell open on it.',
      'Follow it with `pilot status` or `pilot logs -f`, or end it first.',
    );
  }
  try {
    return await work();
  } finally {
    await lock.release();
  }
}

export function recorder(journal: Journal, { observer }: Machine): (event: Event) => void {
  return (event) => observer.recorded(journal.append(event), journal.state);
}

export function openHub(project: string, { dataDir, env }: Pick<Machine, 'dataDir' | 'env'>): Promise<Hub> {
  return Hub.open(join(dataDir, project, 'hub.git'), env);
}

export function openSandboxes(journal: Journal, config: Config, runtime: Runtime | null, machine: Machine): Sandboxes {
  const { repository, dataDir, env } = machine;
  const { project, name, script } = journal.state;
  return new Sandboxes({
    config,
    runtime,
    project,
    plan: name,
    repoRoot: repository.root,
    dataDir,
    env,
    scripted: script !== null,
    onRefused(refusal): void {
      const known = journal.state.refusedHosts;
      const isNew = !known.some(({ role, host }) => role === refusal.role && host === refusal.host);
      if (isNew && known.length < MAX_REFUSALS) recorder(journal, machine)({ type: 'host_refused', ...refusal });
    },
  });
}
