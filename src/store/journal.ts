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
import { type Entry, type Event, entrySchema, JOURNAL_FORMAT, type RunStarted } from '../core/format/events.js';
import { fold, initialState } from '../core/state/fold.js';
import type { RunState } from '../core/state/state.js';
import { PilotError } from '../support/errors.js';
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

  /** Synchronous, so that events keep their order and nothing acts on one that is not on the disk. */
  append(event: Event): Entry {
    const entry = stamped(event, this.#now);
    const file = openSync(join(this.#dir, JOURNAL), 'a');
    const { size } = fstatSync(file);
    try {
      appendFileSync(file, `${JSON.stringify(entry)}\n`);
      fsyncSync(file);
    } catch (error) {
      // A full disk leaves half a line, which the next event would join.
      ftruncateSync(file, size);
      throw error;
    } finally {
      closeSync(file);
    }
    this.#state = fold(this.#state, entry);
    return entry;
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
  const bytes = readFileSync(path);
  const wholeBytes = bytes.lastIndexOf('\n') + 1;
  const lines = bytes.toString('utf8', 0, wholeBytes).split('\n').slice(0, -1);
  const [first, ...rest] = lines.map((line, index) => readEntry(line, `${path}:${index + 1}`));
  if (first?.type !== 'run_started') throw damaged(`${path}:1`);
  return { state: rest.reduce(fold, initialState(first)), wholeBytes };
}

const laterFormatSchema = z.object({ format: z.number().gt(JOURNAL_FORMAT) });

function readEntry(line: string, place: string): Entry {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch (cause) {
    throw damaged(place, cause);
  }
  const entry = entrySchema.safeParse(value);
  if (entry.success) return entry.data;
  if (laterFormatSchema.safeParse(value).success) {
    throw new PilotError(`${place} was written by a later version of pilot.`, 'Update pilot.');
  }
  throw damaged(place, entry.error);
}

function damaged(place: string, cause?: unknown): PilotError {
  return new PilotError(
    `${place} is not an event that pilot wrote.`,
    'Delete that line and those after it to go on from just before it, or move the folder away to start over.',
    { cause },
  );
}

function stamped<E extends Event>(event: E, now: () => number): Entry<E> {
  return { at: new Date(now()).toISOString(), ...event };
}
