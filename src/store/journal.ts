import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { type Entry, type Event, entrySchema, type RunStarted } from '../core/format/events.js';
import { fold, initialState } from '../core/state/fold.js';
import type { RunState } from '../core/state/state.js';
import { PilotError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { JOURNAL } from './places.js';
import { SNAPSHOT, stampOf } from './snapshot.js';

/** The run's only memory. Only the lock's holder may have one. */
export class Journal {
  readonly #dir: string;
  readonly #now: () => number;
  #state: RunState;

  private constructor(dir: string, now: () => number, state: RunState) {
    this.#dir = dir;
    this.#now = now;
    this.#state = state;
  }

  static create(dir: string, now: () => number, event: RunStarted): Journal {
    const entry = stamped(event, now);
    if (entry.type !== 'run_started') throw new Error('A journal begins with run_started.');
    mkdirSync(dir, { recursive: true });
    writeFileAtomic.sync(join(dir, JOURNAL), `${JSON.stringify(entry)}\n`);
    return new Journal(dir, now, initialState(entry));
  }

  /** Null when the plan has not been run. */
  static open(dir: string, now: () => number): Journal | null {
    const read = readJournal(dir);
    if (read === null) return null;
    // Otherwise the next event would join a torn last line.
    truncateSync(join(dir, JOURNAL), read.wholeBytes);
    return new Journal(dir, now, read.state);
  }

  get state(): RunState {
    return this.#state;
  }

  /**
   * Synchronous, so that events keep their order and nothing acts on one that is not on the disk. If any of them does
   * not fit the format or the state, none is written.
   */
  append(...events: Event[]): Entry[] {
    const entries = events.map((event) => stamped(event, this.#now));
    const state = entries.reduce(fold, this.#state);
    const file = openSync(join(this.#dir, JOURNAL), 'a');
    const { size } = fstatSync(file);
    try {
      for (const entry of entries) appendFileSync(file, `${JSON.stringify(entry)}\n`);
      fsyncSync(file);
    } catch (error) {
      // A full disk leaves half a line, which the next event would join.
      ftruncateSync(file, size);
      throw error;
    } finally {
      closeSync(file);
    }
    this.#state = state;
    return entries;
  }

  /** Copies for people and their tools. No decision rests on them. */
  async writeSnapshots(): Promise<void> {
    const { planText, configText } = this.#state.inputs;
    const files = {
      [SNAPSHOT]: `${JSON.stringify({ ...this.#state, stamp: stampOf(this.#dir) }, null, 2)}\n`,
      'plan.md': planText,
      'config.toml': configText,
    };
    await Promise.all(
      Object.entries(files).map(([name, text]) => writeFileAtomic(join(this.#dir, name), text, { fsync: false })),
    );
  }
}

/** For readers, which need no lock. Null when the plan has not been run. */
export function readState(dir: string): RunState | null {
  return readJournal(dir)?.state ?? null;
}

function readJournal(dir: string): { state: RunState; wholeBytes: number } | null {
  const path = join(dir, JOURNAL);
  if (!existsSync(path)) return null;
  // What follows the last line end was cut short by a kill.
  const lines = readFileSync(path, 'latin1')
    .split('\n')
    .slice(0, -1)
    .map((line) => Buffer.from(line, 'latin1'));
  const entries = lines.map((line, index) => readEntry(line.toString(), `${path}:${index + 1}`));
  const torn = entries.findIndex(
    (entry, index) => entry.type === 'reply_taken' && index + entry.count >= entries.length,
  );
  const whole = torn === -1 ? entries.length : torn;
  const [first, ...rest] = entries.slice(0, whole);
  if (first?.type !== 'run_started') throw damaged(`${path}:1`);
  const wholeBytes = lines.slice(0, whole).reduce((bytes, line) => bytes + line.length + 1, 0);
  return { state: rest.reduce(fold, initialState(first)), wholeBytes };
}

/** What every pilot's lines have. No pilot writes one that does not fit its own format. */
const anyEntrySchema = z.object({ at: z.string(), type: z.string() });

function readEntry(line: string, place: string): Entry {
  const value = parseJson(line);
  const { data, error } = entrySchema.safeParse(value);
  if (error === undefined) return data;
  if (!anyEntrySchema.safeParse(value).success) throw damaged(place, error);
  throw new PilotError(
    `${place} was written by a later version of pilot.`,
    'Update pilot. If you have edited that line yourself, undo that instead.',
    { cause: error },
  );
}

function damaged(place: string, cause?: unknown): PilotError {
  return new PilotError(
    `${place} is not an event that pilot wrote.`,
    'Delete that line and those after it to go on from just before it, or move the folder away to start over.',
    { cause },
  );
}

/** The event as it will be read back, so that the state of a run and that of its resumption are the same. */
export function stamped(event: Event, now: () => number): Entry {
  const { data, error } = entrySchema.safeParse({ at: new Date(now()).toISOString(), ...event });
  if (error === undefined) return data;
  throw new Error(`The event ${event.type} does not fit the journal's format:\n${z.prettifyError(error)}`);
}
