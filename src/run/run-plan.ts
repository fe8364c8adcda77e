import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/config.js';
import type { RunState } from '../core/state/state.js';
import { Inbox } from '../store/inbox.js';
import { Journal } from '../store/journal.js';
import { planNameOf, runDir } from '../store/places.js';
import { PilotError } from '../support/errors.js';
import { type Lock, tryLock } from '../support/lock.js';
import { shellWord } from '../support/text.js';
import type { Machine } from './context.js';
import { drive } from './loop/drive.js';
import { begin } from './open/begin.js';
import { claimName } from './open/claim.js';
import { reopen } from './open/reopen.js';
import type { OpenRun, RunRequest } from './open/request.js';
import { holdingRun, withContext } from './session.js';
import { refreshReport } from './steps/report.js';

/** Takes a plan as far as it can go, and returns where it stands. */
export function runPlan(request: RunRequest, machine: Machine): Promise<RunState> {
  const dir = runDir(planNameOf(request.planPath));
  const path = join(machine.repository.root, dir);
  return holdingRun(dir, machine.repository, async () => {
    new Inbox(path).setPause(false);
    const opened = Journal.open(path, machine.clock.now);
    if (opened !== null) checkSameRun(opened.state, request, machine.repository.root);
    if (opened !== null && !request.restart) await checkOwnName(opened.state, path, machine);
    const run =
      opened === null || request.restart
        ? await begin(request, opened?.state ?? null, path, machine)
        : await reopen(request, opened, new Inbox(path), machine);
    await work(run, dir, request.deadline, machine);
    await refreshReport(run, machine);
    return run.journal.state;
  });
}

function checkSameRun({ planPath, script }: RunState, request: RunRequest, root: string): void {
  if (planPath !== request.planPath && existsSync(join(root, planPath))) {
    throw new PilotError(
      `${request.planPath} would get the same name and branches as ${planPath}, which has been run.`,
      'Rename one of the two files.',
    );
  }
  if (script === null && request.script !== null && !request.restart) {
    throw new PilotError(
      `${planPath} has been run with a real model, and a scripted run cannot share its state.`,
      `Run \`pilot run ${shellWord(request.planPath)} -restart --script ${shellWord(request.script)}\`.`,
    );
  }
}

/** A copy of a checkout has a copy of its run. */
async function checkOwnName(state: RunState, path: string, { dataDir }: Machine): Promise<void> {
  const other = await claimName(dataDir, state, path);
  if (other === null) return;
  throw new PilotError(
    `The run in ${other} has this run's project and name, so the two would share their sandboxes.`,
    'Go on there, or remove that folder. To have a run here as well, add -restart.',
  );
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
  dir: string,
  deadline: number | null,
  machine: Machine,
): Promise<void> {
  await journal.writeSnapshots();
  if (resources === null) return;
  const { project, name } = journal.state;
  const clones = await lockRunnerClones(config, project, machine);
  await Promise.all([hub.sweep(), resources.runtime?.sweep(project, name)]);
  await withContext({ journal, hub, config, resources, dir, deadline }, machine, drive).finally(() =>
    Promise.all([journal.writeSnapshots(), clones?.release()]),
  );
}
