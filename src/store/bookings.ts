import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { digest } from '../support/digest.js';
import { PilotError } from '../support/errors.js';
import { readIfThere } from '../support/files.js';
import { parseJson } from '../support/json.js';
import { isLocked, tryLock } from '../support/lock.js';
import { shellWord, zonedTime } from '../support/text.js';
import { BOOKINGS } from './places.js';

// The plans that a living pilot will start later. One that has no journal yet is known only by this.

const bookingSchema = z.object({
  root: z.string(),
  planPath: z.string(),
  /** Milliseconds since the epoch. */
  startsAt: z.number().nullable(),
  /** The plan before it in the queue. */
  after: z.string().nullable(),
});
export type Booking = z.infer<typeof bookingSchema>;

type Place = Pick<Booking, 'root' | 'planPath'>;

export interface HeldBooking {
  isCancelled(): boolean;
  release(): Promise<void>;
}

export async function book(dataDir: string, booking: Booking): Promise<HeldBooking> {
  const path = pathOf(dataDir, booking);
  const lock = await tryLock(path);
  if (lock === null)
    throw new PilotError(
      `Another pilot is about to start ${booking.planPath}.`,
      `See when with \`pilot status\`, or call that off with \`pilot pause ${shellWord(booking.planPath)}\`.`,
    );
  mkdirSync(folderOf(dataDir), { recursive: true });
  writeFileAtomic.sync(path, JSON.stringify(booking), { fsync: false });
  return {
    isCancelled: () => !existsSync(path),
    release(): Promise<void> {
      cancelBooking(dataDir, booking);
      return lock.release();
    },
  };
}

export function cancelBooking(dataDir: string, place: Place): void {
  rmSync(pathOf(dataDir, place), { force: true });
}

/** Those whose pilot has died are left out. */
export async function bookingsIn(dataDir: string): Promise<Booking[]> {
  const folder = folderOf(dataDir);
  const read = async (name: string): Promise<Booking[]> => {
    const { data } = bookingSchema.safeParse(parseJson(readIfThere(join(folder, name)) ?? ''));
    return data !== undefined && (await isLocked(join(folder, name))) ? [data] : [];
  };
  return (await Promise.all((existsSync(folder) ? readdirSync(folder) : []).map(read))).flat();
}

export function describeBooking({ startsAt, after }: Booking): string {
  if (after !== null) return `starts after ${after}`;
  return startsAt === null ? 'starts now' : `starts at ${zonedTime(startsAt)}`;
}

function folderOf(dataDir: string): string {
  return join(dataDir, BOOKINGS);
}

function pathOf(dataDir: string, { root, planPath }: Place): string {
  return join(folderOf(dataDir), digest([root, planPath]));
}
