import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { Entry } from '../core/format/events.js';
import { entrySchema } from '../core/format/events.js';
import { canFollow } from '../core/state/can-follow.js';
import { fold, initialState } from '../core/state/fold.js';
import type { RunState } from '../core/state/state.js';
import { PilotError } from '../support/errors.js';
import { parseJson } from '../support/json.js';

/** A journal's file, as far as it makes sense. */
export interface JournalFile {
  path: string;
  /** Up to the first damage, and without what a kill cut short. */
  entries: Entry[];
  /** Null when there are no entries. */
  state: RunState | null;
  /** The size of those entries in the file. */
  bytes: number;
  /** What is wrong at the line after them, if anything is. */
  damage: string | null;
  /** What can still be read from there on. */
  stranded: Entry[];
  /** How many lines it had when it was whole, as far as that shows. */
  length: number;
}

/** What every pilot's lines have. No pilot writes one that does not fit its own format. */
const anyLineSchema = z.object({ at: z.string(), type: z.string(), n: z.int().optional() });

/** Each line carries its number, so that a missing one shows. */
export function lineOf(entry: Entry, number: number): string {
  return `${JSON.stringify({ ...entry, n: number })}\n`;
}

export function readJournalFile(path: string): JournalFile {
  // What follows the last line end was cut short by a kill.
  const lines = readFileSync(path, 'latin1').split('\n').slice(0, -1);
  const read = lines.map((line, index) => readLine(Buffer.from(line, 'latin1').toString(), `${path}:${index + 1}`));
  const length = read.at(-1)?.number ?? read.length;
  const file: JournalFile = { path, length, entries: [], state: null, bytes: 0, damage: null, stranded: [] };
  const damaged = (damage: string): JournalFile => {
    const stranded = read.slice(file.entries.length).flatMap((line) => line?.entry ?? []);
    return { ...file, damage, stranded };
  };
  if (read.length === 0) return damaged('is empty');
  for (const [index, line] of read.entries()) {
    if (line === null) return damaged(`has something other than an event on line ${index + 1}`);
    const { entry, number = index + 1 } = line;
    if (number <= index) return damaged(`has an event out of order on line ${index + 1}`);
    const fits = (line.number !== undefined && index > 0) || canFollow(file.state, entry);
    if (number > index + 1 || !fits) return damaged(`lacks an event before line ${index + 1}`);
    // A reply and what it means are written together, so a kill among them leaves none.
    if (entry.type === 'reply_taken' && length < number + entry.count) break;
    file.state = entry.type === 'run_started' ? initialState(entry) : file.state && fold(file.state, entry);
    file.entries.push(entry);
    file.bytes += (lines[index]?.length ?? 0) + 1;
  }
  return file;
}

function readLine(line: string, place: string): { entry: Entry; number: number | undefined } | null {
  const value = parseJson(line.trim());
  const general = anyLineSchema.safeParse(value).data;
  if (general === undefined) return null;
  const { data, error } = entrySchema.safeParse(value);
  if (error === undefined) return { entry: data, number: general.n };
  throw new PilotError(
    `${place} was written by a later version of pilot.`,
    'Update pilot. If you have edited that line yourself, undo that instead.',
    { cause: error },
  );
}
