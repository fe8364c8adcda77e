import { type Dirent, existsSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isInStep, phaseOf } from '../core/policy/phase.js';
import { afterReplies } from '../core/policy/replies/queued.js';
import { needsPerson, progressOf } from '../core/state/queries.js';
import type { Phase } from '../core/state/state.js';
import { digest } from '../support/digest.js';
import { messageOf } from '../support/errors.js';
import { readIfThere } from '../support/files.js';
import { type Booking, bookingsIn, describeBooking } from './bookings.js';
import { type LiveRun, lookAt } from './live-run.js';
import { type Checkout, foldersOf, journalsOf, RUNS_DIR, type RunFolders, runsIn } from './places.js';

// Every plan on this machine. A run claims its name in the data folder, with a link to its record.

/** One of `plans` in `pilot status --all --json`. Its keys are public. */
export interface PlanSummary {
  /** Names its page. Null until it has a run. */
  key: string | null;
  repository: string;
  plan: string;
  state: Phase | 'queued' | 'unreadable';
  /** A process holds it. */
  live: boolean;
  done: number;
  total: number;
  /** Its open stops, less those whose reply is queued. */
  needs: string[];
  /** When it starts, that it is asked to pause, or why it cannot be read. */
  note: string | null;
  updated_at: string | null;
}

/** A git directory does not always tell where its checkout is. */
const CHECKOUT_FILE = 'checkout';
const URGENCY: PlanSummary['state'][] = [
  'interrupted',
  'unreadable',
  'stopped',
  'paused',
  'awaiting_check',
  'running',
  'waiting',
  'queued',
  'verified',
];

export function noteCheckout({ record, root }: RunFolders): void {
  writeFileSync(join(record, CHECKOUT_FILE), root);
}

export function keyOf({ root, name }: RunFolders): string {
  return digest([root, name], 10);
}

/** Those of `here` too, which may have moved since they claimed their names. */
export function runsOnMachine(dataDir: string, here: Checkout | null): RunFolders[] {
  const claimed = entriesOf(dataDir)
    .filter((project) => project.isDirectory())
    .flatMap(({ name }) =>
      entriesOf(join(dataDir, name, 'runs'))
        .filter((claim) => claim.isSymbolicLink())
        .map((claim) => join(dataDir, name, 'runs', claim.name)),
    )
    .map((claim) => foldersAt(readlinkSync(claim)))
    .filter((run) => journalsOf(run).length > 0);
  return [...new Map([...claimed, ...(here ? runsIn(here) : [])].map((run) => [keyOf(run), run])).values()];
}

/** What needs the person comes first, and then what moved last. */
export async function plansOnMachine(dataDir: string, here: Checkout | null): Promise<PlanSummary[]> {
  const bookings = await bookingsIn(dataDir);
  const runs = await Promise.all(
    runsOnMachine(dataDir, here).map((run) =>
      lookAt(run).then(
        (live) => (live === null ? [] : summaryOf(live, bookings)),
        (error): PlanSummary => ({ ...blank(run.root, run.name), state: 'unreadable', note: messageOf(error) }),
      ),
    ),
  );
  const known = runs.flat();
  const unstarted = bookings
    .filter(({ root, planPath }) => !known.some(({ repository, plan }) => repository === root && plan === planPath))
    .map((booking) => ({ ...blank(booking.root, booking.planPath), note: describeBooking(booking) }));
  const rank = ({ needs, state }: PlanSummary): number => (needs.length > 0 ? -1 : URGENCY.indexOf(state));
  const time = ({ updated_at }: PlanSummary): number => (updated_at === null ? 0 : Date.parse(updated_at));
  return [...known, ...unstarted].sort((a, b) => rank(a) - rank(b) || time(b) - time(a));
}

function summaryOf(live: LiveRun, bookings: readonly Booking[]): PlanSummary {
  const { run, state, isRunning, queued } = live;
  const booking = bookings.find(({ root, planPath }) => root === run.root && planPath === state.planPath);
  const { done, total } = progressOf(state);
  return {
    key: keyOf(run),
    repository: run.root,
    plan: state.planPath,
    state: booking && !isRunning ? 'queued' : phaseOf(state, isRunning, Date.now()),
    live: isRunning,
    done,
    total,
    needs: needsPerson(afterReplies(state, queued)).map(({ task, summary }) =>
      task === null ? summary : `${task}: ${summary}`,
    ),
    note: booking ? describeBooking(booking) : describePause(live),
    updated_at: state.updatedAt,
  };
}

/** The phase alone hides a pause that is yet to come, and one of a run that has stopped too. */
function describePause({ state, pause }: LiveRun): string | null {
  if (pause === null) return null;
  if (isInStep(state, Date.now())) return 'pauses when its current step ends';
  return pause === 'hold' ? 'paused until you let it go on' : 'paused, and about to end';
}

function blank(repository: string, plan: string): PlanSummary {
  return {
    key: null,
    repository,
    plan,
    state: 'queued',
    live: false,
    done: 0,
    total: 0,
    needs: [],
    note: null,
    updated_at: null,
  };
}

/** The first release's claims name what are now the copies. */
function foldersAt(claimed: string): RunFolders {
  const [name, above] = [basename(claimed), dirname(dirname(claimed))];
  if (dirname(claimed).endsWith(`/${RUNS_DIR}`))
    return foldersOf({ root: dirname(above), gitDir: join(dirname(above), '.git') }, name);
  return foldersOf({ root: readIfThere(join(claimed, CHECKOUT_FILE)) ?? dirname(above), gitDir: above }, name);
}

function entriesOf(folder: string): Dirent[] {
  return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
}
