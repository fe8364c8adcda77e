import { isInStep } from '../../core/policy/phase.js';
import { bookingsIn, cancelBooking } from '../../store/bookings.js';
import { Inbox } from '../../store/inbox.js';
import { readState } from '../../store/journal.js';
import { type Checkout, type RunFolders, runsIn } from '../../store/places.js';
import { isLocked } from '../../support/lock.js';
import { oneLine } from '../../support/text.js';
import { dataDir } from '../data-dir.js';
import { findRun } from '../find-run.js';
import { thisRepository } from '../locate.js';
import { inRepository } from '../paths.js';

export async function pause(plan: string | undefined): Promise<number> {
  const repository = await thisRepository();
  const { root } = repository;
  const booking = (await bookingsIn(dataDir())).find(
    (each) =>
      each.root === root && (plan === undefined ? each.after === null : each.planPath === inRepository(root, plan)),
  );
  const live = plan === undefined ? await latestAlive(repository) : undefined;
  if (booking !== undefined && live === undefined) {
    cancelBooking(dataDir(), booking);
    return tell(booking.planPath, 'will not be started.');
  }
  const { run, state } = live === undefined ? await findRun(repository, plan) : { run: live, state: readState(live) };
  const planPath = state?.planPath ?? run.name;
  if (!(await isLocked(run.record))) return tell(planPath, 'is not running, so there is nothing to pause.');
  new Inbox(run.record).setPause('end');
  const news =
    state === null || isInStep(state, Date.now())
      ? 'will pause when its current step ends'
      : 'was only waiting, and pauses now';
  return tell(planPath, `${news}. \`pilot run\` goes on from there.`);
}

/** In a queue, the plan that moved last may have finished while an earlier one still waits. */
async function latestAlive(checkout: Checkout): Promise<RunFolders | undefined> {
  for (const run of runsIn(checkout)) if (await isLocked(run.record)) return run;
  return undefined;
}

function tell(planPath: string, news: string): number {
  process.stdout.write(`${oneLine(planPath)} ${news}\n`);
  return 0;
}
