import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Reply } from '../../core/format/replies.js';
import { statusesOf } from '../../core/policy/replies/queued.js';
import { deliveredBranches } from '../../core/state/branches.js';
import type { Booking } from '../../store/bookings.js';
import { BOOKINGS, type Checkout, foldersOf, INBOX, planNameOf, runsIn } from '../../store/places.js';
import type { FoundRun } from '../../store/runs.js';
import { readSnapshot } from '../../store/snapshot.js';
import { PilotError } from '../../support/errors.js';
import { isLocked } from '../../support/lock.js';
import { oneLine } from '../../support/text.js';
import { gitLines, thisCheckout } from '../checkout.js';
import { dataDir } from '../data-dir.js';
import { inRepository } from '../paths.js';
import { describePlans, describeStatus, statusOf } from '../views/status.js';

// Loading the schemas and folding a long night take several times as long as all the rest, so both are put off until needed.

export async function status(
  plan: string | undefined,
  { json, all }: { json?: boolean; all?: boolean },
): Promise<number> {
  const print = (value: object, text: string): number => {
    process.stdout.write(`${json ? JSON.stringify(value, null, 2) : text}\n`);
    return 0;
  };
  const here = thisCheckout();
  if (all) {
    if (plan !== undefined) throw new PilotError('--all means every plan.', 'Leave out the plan, or --all.');
    const plans = await (await import('../../store/all-plans.js')).plansOnMachine(dataDir(), here);
    return print({ plans }, describePlans(plans));
  }
  const bookings = await bookingsHere(here);
  const planPath = plan && here ? inRepository(here.root, plan) : undefined;
  const booked = bookings.find((each) => (planPath === undefined ? each.after === null : each.planPath === planPath));
  const wanted = plan ?? (booked && join(booked.root, booked.planPath));
  const found = fromSnapshot(here, planPath ?? booked?.planPath) ?? (await fromJournal(wanted, booked !== undefined));
  if (found === null) {
    const starts = booked?.words ?? '';
    return print(
      { plan: booked?.planPath, state: 'queued', live: false, starts, tasks: [], stops: [] },
      oneLine(`${booked?.planPath} ${starts}. \`pilot pause\` calls that off.`),
    );
  }
  const { run, state } = found;
  const present = gitLines('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads');
  const facts = {
    root: run.root,
    isRunning: await isLocked(run.record),
    deleted: deliveredBranches(state).flatMap(({ branch }) => (present.includes(branch) ? [] : branch)),
    replies: statusesOf(state, await queuedIn(run.record)),
    starts: bookings.find((each) => each.planPath === state.planPath)?.words ?? null,
  };
  return json ? print(statusOf(state, facts), '') : print({}, describeStatus(state, facts));
}

function fromSnapshot(here: Checkout | null, planPath: string | undefined): FoundRun | null {
  const run = here && (planPath ? foldersOf(here, planNameOf(planPath)) : runsIn(here)[0]);
  const state = run && readSnapshot(run);
  return run && state && (planPath ?? state.planPath) === state.planPath ? { run, state } : null;
}

/** Null only for a plan that is booked, and has no run yet. */
async function fromJournal(plan: string | undefined, isBooked: boolean): Promise<FoundRun | null> {
  const [{ findRun }, { thisRepository }, { findRunOf }] = await Promise.all([
    import('../find-run.js'),
    import('../locate.js'),
    import('../../store/runs.js'),
  ]);
  const repository = await thisRepository();
  return isBooked && plan ? findRunOf(repository, inRepository(repository.root, plan)) : findRun(repository, plan);
}

async function bookingsHere(here: Checkout | null): Promise<(Booking & { words: string })[]> {
  if (isEmpty(join(dataDir(), BOOKINGS))) return [];
  const { bookingsIn, describeBooking } = await import('../../store/bookings.js');
  const own = (await bookingsIn(dataDir())).filter(({ root }) => root === here?.root);
  return own.map((booking) => ({ ...booking, words: describeBooking(booking) }));
}

async function queuedIn(record: string): Promise<Reply[]> {
  return isEmpty(join(record, INBOX)) ? [] : new (await import('../../store/inbox.js')).Inbox(record).queued();
}

function isEmpty(folder: string): boolean {
  return !existsSync(folder) || readdirSync(folder).length === 0;
}
