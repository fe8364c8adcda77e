import { join } from 'node:path';
import type { Config } from '../config/config.js';
import { decide } from '../core/policy/decide.js';
import type { RunState } from '../core/state/state.js';
import { noteCheckout } from '../store/all-plans.js';
import { Inbox, LOOK_EVERY_MS } from '../store/inbox.js';
import type { RunFolders } from '../store/places.js';
import { PilotError } from '../support/errors.js';
import { type Lock, tryLock } from '../support/lock.js';
import type { Machine } from './context.js';
import { blamingMove, holdingRun } from './holding.js';
import { drive } from './loop/drive.js';
import type { Turn } from './loop/turns.js';
import { foldersFor, openRun } from './open/open.js';
import type { OpenRun, RunRequest } from './open/request.js';
import { type Session, withContext } from './session.js';
import { refreshReport } from './steps/report.js';
import { waitForPerson } from './waiting.js';

/** What a run has to do with the other plans of its command, and with whoever gave that. */
export interface RunHooks extends Pick<Session, 'sharesQuotaWith'> {
  turn?: Turn | undefined;
  /** The quick checks have passed, and the flags are taken. */
  onOpened?(run: RunFolders, state: RunState): Promise<void>;
  /** Nothing more can be done without the person. */
  onWaiting?(state: RunState): Promise<void>;
}

/** Takes a plan as far as it can go, and returns where it stands. */
export async function runPlan(request: RunRequest, machine: Machine, hooks: RunHooks = {}): Promise<RunState> {
  const run = await foldersFor(request, machine.repository);
  const { deadline } = request;
  const night = async (first: OpenRun): Promise<void> => {
    for (let opened: OpenRun | null = first; opened !== null; ) {
      await work(opened, deadline, machine, hooks);
      await refreshReport(opened, machine, true);
      const { journal } = opened;
      if (!journal.state.mode.waits) return;
      opened = await waitForPerson(opened, deadline, machine, async () => hooks.onWaiting?.(journal.state));
    }
  };
  return holdingRun(run, async () => {
    if (!request.isPickedUp) new Inbox(run.record).setPause(null);
    const opened = await openRun(request, run, machine);
    noteCheckout(run);
    await hooks.onOpened?.(run, opened.journal.state);
    await night(opened).catch(blamingMove(run, true));
    return opened.journal.state;
  });
}

/** Behind a runner, a role has one clone for all the runs of a project. A plan in a queue waits for it. */
async function lockRunnerClones(
  config: Config,
  project: string,
  machine: Machine,
  isQueued: boolean,
): Promise<Lock | null> {
  const { dataDir, clock, signal } = machine;
  if (Object.values(config.roles).every(({ runner }) => runner === null)) return null;
  const lock = await tryLock(join(dataDir, project, 'clones'));
  if (lock !== null) return lock;
  if (isQueued) {
    await clock.waitUntil(clock.now() + LOOK_EVERY_MS, signal);
    return lockRunnerClones(config, project, machine, true);
  }
  throw new PilotError(`Another run of the project ${project} is using the runners' clones.`, 'Wait for it to end.');
}

async function work(
  { journal, hub, config, resources }: OpenRun,
  deadline: number | null,
  machine: Machine,
  { turn, sharesQuotaWith }: RunHooks,
): Promise<void> {
  journal.writeSnapshots();
  if (resources === null || decide(journal.state).length === 0) return;
  const { project, name } = journal.state;
  const clones = await lockRunnerClones(config, project, machine, turn !== undefined);
  await Promise.all([hub.sweep(), resources.runtime?.sweep(project, name)]);
  const session = { journal, hub, config, resources, deadline, sharesQuotaWith };
  await withContext(session, machine, (context) => drive({ ...context, turn })).finally(() => clones?.release());
}
