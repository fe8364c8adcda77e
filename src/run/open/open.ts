import type { RunState } from '../../core/state/state.js';
import type { Repository } from '../../git/repository.js';
import { damageError, type Journal, readJournal } from '../../store/journal.js';
import { foldersOf, planNameOf, type RunFolders } from '../../store/places.js';
import { archiveRun, findRunOf, findSetAside, freeFolders, holdsAnotherPlan, moveRun } from '../../store/runs.js';
import { swallow } from '../../support/debug.js';
import { PilotError } from '../../support/errors.js';
import { shellWord } from '../../support/text.js';
import type { Machine } from '../context.js';
import { openJournal } from '../holding.js';
import { tickInPlace } from '../steps/ticks.js';
import { begin } from './begin.js';
import { claimName } from './claim.js';
import { reopen } from './reopen.js';
import type { OpenRun, RunRequest } from './request.js';

export async function foldersFor({ planPath }: RunRequest, repository: Repository): Promise<RunFolders> {
  const name = planNameOf(planPath);
  try {
    return (await findRunOf(repository, planPath))?.run ?? freeFolders(repository, name);
  } catch (error) {
    // The journal of that name is damaged, which opening it deals with.
    return swallow(error) ?? foldersOf(repository, name);
  }
}

/** Goes on with the plan's run, or begins one. */
export async function openRun(request: RunRequest, run: RunFolders, machine: Machine): Promise<OpenRun> {
  const { planPath, restart, isPickedUp } = request;
  const journal = await journalFor(request, run, machine);
  const state = journal?.state ?? null;
  if (restart) return begin(request, state, run, machine);
  if (journal !== null && (isPickedUp || !(await holdsAnotherPlan(journal, planPath)))) {
    refuseScriptOnRealRun(journal.state, request);
    await checkOwnName(journal.state, run, machine);
    return reopen(request, journal, machine);
  }
  const setAside = await findSetAside(run, planPath);
  if (setAside === undefined) return begin(request, state, run, machine);
  if (state !== null) archiveRun(run, state.name, true);
  moveRun(setAside, run);
  machine.observer.tell(`${planPath} holds a plan that has been run before, so that run goes on.`);
  return openRun(request, run, machine);
}

/** A damaged journal is given up with `-restart`, and cut at the damage with `-approve`. */
async function journalFor(request: RunRequest, run: RunFolders, machine: Machine): Promise<Journal | null> {
  const file = readJournal(run);
  if (file === null) return null;
  const { damage, state, stranded, entries } = file;
  if (damage !== null && !request.restart && !(request.approve && state !== null)) throw damageError(file);
  if (state === null) {
    archiveRun(run, run.name, false);
    return null;
  }
  if (damage !== null && !request.restart) {
    // Their ticks would pass for the person's, and their work would be left out of the stack.
    const lost = stranded.flatMap((entry) =>
      entry.type === 'task_finished' || entry.type === 'task_delivered' ? entry.task : [],
    );
    await tickInPlace(
      machine.repository,
      state,
      lost.filter((id) => !state.stack.includes(id)),
      false,
    );
    machine.observer.tell(
      `The run goes on from line ${entries.length} of its journal. The damaged one is kept in ${run.record}.`,
    );
  }
  return openJournal(run, file, machine);
}

function refuseScriptOnRealRun({ planPath, script }: RunState, request: RunRequest): void {
  if (script !== null || request.script === null) return;
  throw new PilotError(
    `${planPath} has been run with a real model, and a scripted run cannot share its state.`,
    `Run \`pilot run ${shellWord(request.planPath)} -restart --script ${shellWord(request.script)}\`.`,
  );
}

/** A copy of a checkout has a copy of its run. */
async function checkOwnName(state: RunState, run: RunFolders, { dataDir }: Machine): Promise<void> {
  const other = await claimName(dataDir, state, run);
  if (other === null) return;
  throw new PilotError(
    `The run in ${other} has this run's project and name, so the two would share their sandboxes.`,
    'Go on there, or remove that folder. To have a run here as well, add -restart.',
  );
}
