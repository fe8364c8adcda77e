import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunState } from '../core/state/state.js';
import { Journal } from '../store/journal.js';
import { PAUSE_FILE, planNameOf, runDir } from '../store/places.js';
import { PilotError } from '../support/errors.js';
import { shellWord } from '../support/text.js';
import { runLoop } from './loop/loop.js';
import { begin, type OpenRun, type RunRequest, reopen } from './open/open-run.js';
import type { Machine } from './open/resources.js';
import { holdingRun, withContext } from './session.js';
import { refreshReport } from './steps/report.js';

/** Takes a plan as far as it can go, and returns where it stands. */
export function runPlan(request: RunRequest, machine: Machine): Promise<RunState> {
  const dir = runDir(planNameOf(request.planPath));
  const path = join(machine.repository.root, dir);
  return holdingRun(dir, machine, async () => {
    await rm(join(path, PAUSE_FILE), { force: true });
    const opened = Journal.open(path, machine.clock.now);
    if (opened !== null) checkSameRun(opened.state, request, machine.repository.root);
    const run =
      opened === null || request.restart
        ? await begin(request, opened?.state ?? null, path, machine)
        : await reopen(request, opened, machine);
    await drive(run, dir, request.deadline, machine);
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

async function drive(
  { journal, hub, config, resources }: OpenRun,
  dir: string,
  deadline: number | null,
  machine: Machine,
): Promise<void> {
  await journal.writeSnapshots();
  if (resources === null) return;
  const { project, name } = journal.state;
  await Promise.all([hub.sweep(), resources.runtime?.sweep(project, name)]);
  await withContext({ journal, hub, config, resources, dir, deadline }, machine, runLoop).finally(() =>
    journal.writeSnapshots(),
  );
}
