import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ITEM_BY_ITEM } from '../core/format/tasks.js';
import type { RunState } from '../core/state/state.js';
import { isAnotherPlan, isSamePlan } from '../plan/identity/match.js';
import { parsePlan } from '../plan/parse.js';
import type { Plan } from '../plan/plan.js';
import { orElse, swallow } from '../support/debug.js';
import { readText } from '../support/files.js';
import { refreshCopies } from './copies.js';
import { readJournal, readState } from './journal.js';
import type { Checkout, RunFolders } from './places.js';
import { ARCHIVE, foldersOf, JOURNAL, journalsOf, planNameOf, runsIn } from './places.js';
import { readSnapshot } from './snapshot.js';

// Which run a plan's file belongs to.

export interface FoundRun {
  run: RunFolders;
  state: RunState;
}

/** Marks an archived run that only made room for another plan of its name, and so may come back. */
const SET_ASIDE = 'set-aside';

/** The run at this path, or else that of a plan which has moved here. Damage in the likeliest journal is thrown. */
export async function findRunOf(checkout: Checkout, planPath: string): Promise<FoundRun | null> {
  const usual = foldersOf(checkout, planNameOf(planPath));
  const state = readSnapshot(usual) ?? readState(usual);
  if (state?.planPath === planPath) return { run: usual, state };
  const runs = readable(runsIn(checkout));
  const atPath = runs.find((each) => each.state.planPath === planPath);
  if (atPath !== undefined) return atPath;
  for (const each of await withPlan(runs, planPath)) if (!(await holdsPlan(each, each.state.planPath))) return each;
  const hasMoved = state !== null && !existsSync(join(checkout.root, state.planPath));
  return hasMoved ? { run: usual, state } : null;
}

/** For a plan that has no run. Its usual folder may be that of another plan with the same file name. */
export function freeFolders(checkout: Checkout, name: string): RunFolders {
  for (let count = 1; ; count++) {
    const run = foldersOf(checkout, count === 1 ? name : `${name}.${count}`);
    if (journalsOf(run).length === 0) return run;
  }
}

/** Whether the file now holds a plan that is no edit of the run's, and has something to do. */
export async function holdsAnotherPlan(found: FoundRun, planPath: string): Promise<boolean> {
  const plan = await planAt(found, planPath);
  return plan?.tasks.some(({ done }) => !done) === true && isAnotherPlan(plan, found.state);
}

/** A run of this very plan that was set aside, as when the person tried another branch's plan of the same name. */
export async function findSetAside(checkout: Checkout, planPath: string): Promise<RunFolders | undefined> {
  const runs = runsIn(checkout, ARCHIVE).filter(({ record }) => existsSync(join(record, SET_ASIDE)));
  return (await withPlan(readable(runs), planPath))[0]?.run;
}

export function archiveRun(run: RunFolders, name: string, mayComeBack: boolean): void {
  mkdirSync(run.record, { recursive: true });
  if (mayComeBack) writeFileSync(join(run.record, SET_ASIDE), '');
  else rmSync(join(run.record, SET_ASIDE), { force: true });
  moveRun(run, freeFolders(run, `${ARCHIVE}/${name}`));
}

/** The copies go first, since a run that lacks them makes them anew, and ones that were left would pass for a run. */
export function moveRun(from: RunFolders, to: RunFolders): void {
  const hasRecord = existsSync(join(from.record, JOURNAL));
  if (hasRecord) rmSync(join(from.root, from.copies, JOURNAL), { force: true });
  for (const [source, target] of [
    [join(from.root, from.copies), join(to.root, to.copies)],
    [from.record, to.record],
  ] as const) {
    if (!existsSync(source)) continue;
    rmSync(target, { recursive: true, force: true });
    mkdirSync(dirname(target), { recursive: true });
    renameSync(source, target);
  }
  if (hasRecord) refreshCopies(to);
}

/** One damaged run must not keep the others from being found. */
function readable(runs: readonly RunFolders[]): FoundRun[] {
  return runs.flatMap((run) => {
    try {
      const state = readSnapshot(run) ?? readJournal(run)?.state;
      return state ? { run, state } : [];
    } catch (error) {
      return swallow(error) ?? [];
    }
  });
}

async function withPlan(runs: readonly FoundRun[], planPath: string): Promise<FoundRun[]> {
  const fits = await Promise.all(runs.map((each) => holdsPlan(each, planPath)));
  return runs.filter((_, index) => fits[index]);
}

async function holdsPlan(found: FoundRun, planPath: string): Promise<boolean> {
  const plan = await planAt(found, planPath);
  return plan !== null && isSamePlan(plan, found.state);
}

/** Null when there is none to read. Whoever needs the plan says what is wrong with it. */
function planAt({ run }: FoundRun, planPath: string): Promise<Plan | null> {
  return readText(join(run.root, planPath))
    .then((text) => (text === null ? null : parsePlan(text, planPath, ITEM_BY_ITEM)))
    .catch(orElse(null));
}
