import { join, relative } from 'node:path';
import { needsPerson } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import type { Repository } from '../../git/repository.js';
import { RepositoryMoved } from '../../run/holding.js';
import type { RunRequest } from '../../run/open/request.js';
import { type RunHooks, runPlan } from '../../run/run-plan.js';
import { runsIn } from '../../store/places.js';
import { swallow } from '../../support/debug.js';
import { oneLine } from '../../support/text.js';
import { thisRepository } from '../locate.js';
import { thisMachine } from '../machine.js';
import { hasJustHungUp } from '../signals.js';
import { describeEnd } from '../views/outcome.js';
import { Progress } from '../views/progress.js';
import { describeHalts } from '../views/stops.js';
import { Notifier } from './notifier.js';

export interface Surroundings extends RunHooks {
  /** What links start with, when this process serves the page. */
  origin?(): string | undefined;
}

export function exitCodeOf(state: RunState): number {
  return needsPerson(state).length > 0 || state.pause !== null ? 2 : 0;
}

/** Runs with progress on the terminal, notifies, and prints how it ended. */
export async function runAndTell(
  repository: Repository,
  request: RunRequest,
  around: Surroundings = {},
): Promise<RunState> {
  const notifier: Notifier = new Notifier(repository, (message) => progress.warn(message), around.origin);
  const progress = new Progress(process.stdout, (entry, state) => notifier.recorded(entry, state));
  const machine = thisMachine(repository, progress);
  let isOpened = false;
  const hooks: RunHooks = {
    ...around,
    async onOpened(run, state): Promise<void> {
      isOpened = true;
      progress.idle();
      await around.onOpened?.(run, state);
      notifier.opened();
    },
    async onWaiting(state): Promise<void> {
      progress.idle();
      const waiting = `${oneLine(state.planPath)} waits for you, here or on the page. \`pilot pause\` ends the run.`;
      process.stdout.write(`\n${[...describeHalts(state, repository.root, true), waiting].join('\n\n')}\n\n`);
      notifier.waiting(state);
      await around.onWaiting?.(state);
    },
  };
  try {
    const state = await runPlan(request, machine, hooks).finally(() => progress.close());
    process.stdout.write(`\n${await describeEnd(state, repository)}\n`);
    notifier.ended(state);
    return state;
  } catch (error) {
    // Whoever pressed Ctrl-C knows already.
    if (machine.signal.aborted) throw error;
    const moved = error instanceof RepositoryMoved && error.wasAtWork && (await followMove(repository));
    if (moved) return await runAndTell(moved, pickedUp(request, repository, moved), around);
    if (hasJustHungUp())
      return await runAndTell(repository, isOpened ? pickedUp(request, repository, repository) : request, around);
    notifier.failed(error);
    throw error;
  } finally {
    await notifier.sent();
  }
}

/** A process's own folder follows a move within one disk. Null when the repository has gone further than that. */
async function followMove({ root }: Repository): Promise<Repository | null> {
  try {
    // Node remembers the folder's path until it is told to change.
    process.chdir('.');
    const moved = await thisRepository();
    if (moved.root === root || runsIn(moved).length === 0) return null;
    process.stdout.write(`The repository has moved to ${oneLine(moved.root)}. The run goes on there.\n`);
    return moved;
  } catch (error) {
    return swallow(error) ?? null;
  }
}

/** The request with which a run goes on in the same process, after a move of the repository or a hang-up. */
function pickedUp(request: RunRequest, from: Repository, to: Repository): RunRequest {
  const script = request.script?.startsWith(`${from.root}/`)
    ? join(to.root, relative(from.root, request.script))
    : request.script;
  return { ...request, script, restart: false, isPickedUp: true };
}
