import { join } from 'node:path';
import type { Config } from '../config/config.js';
import type { RunState } from '../core/state/state.js';
import { Inbox } from '../store/inbox.js';
import { PilotError } from '../support/errors.js';
import { type Lock, tryLock } from '../support/lock.js';
import type { Machine } from './context.js';
import { blamingMove, holdingRun } from './holding.js';
import { drive } from './loop/drive.js';
import { foldersFor, openRun } from './open/open.js';
import type { OpenRun, RunRequest } from './open/request.js';
import { withContext } from './session.js';
import { refreshReport } from './steps/report.js';

/** Takes a plan as far as it can go, and returns where it stands. */
export async function runPlan(request: RunRequest, machine: Machine): Promise<RunState> {
  const run = await foldersFor(request, machine.repository);
  return holdingRun(run, async () => {
    if (!request.isFollowingMove) new Inbox(run.record).setPause(false);
    const opened = await openRun(request, run, machine);
    await work(opened, request.deadline, machine)
      .then(() => refreshReport(opened, machine))
      .catch(blamingMove(run, true));
    return opened.journal.state;
  });
}

/** Behind a runner, a role has one clone for all the runs of a project. */
async function lockRunnerClones({ roles }: Config, project: string, { dataDir }: Machine): Promise<Lock | null> {
  if (Object.values(roles).every(({ runner }) => runner === null)) return null;
  const lock = await tryLock(join(dataDir, project, 'clones'));
  if (lock !== null) return lock;
  throw new PilotError(`Another run of the project ${project} is using the runners' clones.`, 'Wait for it to end.');
}

async function work(
  { journal, hub, config, resources }: OpenRun,
  deadline: number | null,
  machine: Machine,
): Promise<void> {
  journal.writeSnapshots();
  if (resources === null) return;
  const { project, name } = journal.state;
  const clones = await lockRunnerClones(config, project, machine);
  await Promise.all([hub.sweep(), resources.runtime?.sweep(project, name)]);
  await withContext({ journal, hub, config, resources, deadline }, machine, drive).finally(() => clones?.release());
}
