import {
  appendFileSync,
  closeSync,
  cpSync,
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { Entry, Event, RunStarted } from '../core/format/events.js';
import { entrySchema, JOURNAL_FORMAT } from '../core/format/events.js';
import { fold, initialState } from '../core/state/fold.js';
import type { RunState } from '../core/state/state.js';
import { PilotError } from '../support/errors.js';
import { shellWord } from '../support/text.js';
import { followJournal, refreshCopies, writeCopies } from './copies.js';
import type { JournalFile } from './journal-file.js';
import { lineOf, readJournalFile } from './journal-file.js';
import type { RunFolders } from './places.js';
import { JOURNAL, journalsOf, PLAN_LOGS } from './places.js';
import { SNAPSHOT, stampOf } from './snapshot.js';

/** The run's only memory. Only the lock's holder may have one. */
export class Journal {
  readonly run: RunFolders;
  readonly #now: () => number;
  #state: RunState;
  #length: number;

  private constructor(run: RunFolders, now: () => number, state: RunState, length: number) {
    this.run = run;
    this.#now = now;
    this.#state = state;
    this.#length = length;
    refreshCopies(run);
  }

  static create(run: RunFolders, now: () => number, event: RunStarted): Journal {
    const entry = stamped(event, now);
    if (entry.type !== 'run_started') throw new Error('A journal begins with run_started.');
    writeRecord(run, [entry]);
    return new Journal(run, now, initialState(entry), 1);
  }

  /** Goes on from the file's entries. One that is not the record's, or not whole, first becomes a whole record. */
  static open(run: RunFolders, now: () => number, { path, entries, state, bytes, damage }: JournalFile): Journal {
    if (state === null) throw new Error('A journal without a first line cannot be opened.');
    // Otherwise the next event would join a torn last line.
    if (path === join(run.record, JOURNAL) && damage === null) truncateSync(path, bytes);
    else {
      keepEarlierFiles(run, now());
      writeRecord(run, entries);
    }
    return new Journal(run, now, state, entries.length);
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
    const lines = entries.map((entry, index) => lineOf(entry, this.#length + index + 1));
    const file = openSync(join(this.run.record, JOURNAL), 'a');
    const { size } = fstatSync(file);
    try {
      for (const line of lines) appendFileSync(file, line);
      fsyncSync(file);
    } catch (error) {
      // A full disk leaves half a line, which the next event would join.
      ftruncateSync(file, size);
      throw error;
    } finally {
      closeSync(file);
    }
    this.#state = state;
    this.#length += lines.length;
    followJournal(this.run, lines.join(''), size, logsOf(entries[0]));
    return entries;
  }

  writeSnapshots(): void {
    const { planText, configText } = this.#state.inputs;
    const snapshot = `${JSON.stringify({ ...this.#state, stamp: stampOf(this.run) }, null, 2)}\n`;
    writeCopies(this.run, { [SNAPSHOT]: snapshot, 'plan.md': planText, 'config.toml': configText });
  }
}

/** The record's journal, unless its copy holds more of the run. Null when the plan has not been run. */
export function readJournal(run: RunFolders): JournalFile | null {
  const [first, copy] = journalsOf(run);
  if (first === undefined) return null;
  const own = readJournalFile(first);
  if (copy === undefined || (own.damage === null && statSync(copy).size <= own.bytes)) return own;
  const other = readJournalFile(copy);
  const isSameRun = own.state === null || own.state.startedAt === other.state?.startedAt;
  const holdsMore = other.entries.length >= (own.damage === null ? own.entries.length + 1 : own.length);
  return other.damage === null && isSameRun && holdsMore ? other : own;
}

/** For readers, which need no lock. Null when the plan has not been run. */
export function readState(run: RunFolders): RunState | null {
  const file = readJournal(run);
  if (file?.damage) throw damageError(file);
  return file?.state ?? null;
}

export function damageError({ path, damage, entries, state }: JournalFile): PilotError {
  const restart = 'Your branches stay, and so do the ticks of real work.';
  const command = `pilot run ${state === null ? 'PLAN' : shellWord(state.planPath)}`;
  return new PilotError(
    `The journal ${path} ${damage}, and no whole copy of it is left.`,
    state === null
      ? `Start again with \`${command} -restart\`. ${restart}`
      : `Go on from line ${entries.length} with \`${command} -approve\`: what came after it is done again. Or start again with -restart. ${restart}`,
  );
}

/** The event as it will be read back, so that the state of a run and that of its resumption are the same. */
export function stamped(event: Event, now: () => number): Entry {
  const { data, error } = entrySchema.safeParse({ at: new Date(now()).toISOString(), ...event });
  if (error === undefined) return data;
  throw new Error(`The event ${event.type} does not fit the journal's format:\n${z.prettifyError(error)}`);
}

/** One rename, after which the record is the run. So a migration that is killed before it simply begins again. */
function writeRecord({ record }: RunFolders, entries: readonly Entry[]): void {
  const current = entries.map((entry) =>
    entry.type === 'run_started' ? ({ ...entry, format: JOURNAL_FORMAT } as const) : entry,
  );
  mkdirSync(record, { recursive: true });
  writeFileAtomic.sync(join(record, JOURNAL), current.map((entry, index) => lineOf(entry, index + 1)).join(''));
}

/** Keeps the journal that is about to be replaced, and takes over what format 1 kept beside it. */
function keepEarlierFiles(run: RunFolders, now: number): void {
  const copies = join(run.root, run.copies);
  const names = existsSync(copies)
    ? readdirSync(copies).filter((name) => /^(replies|watched(-\d+)?)\.json$/.test(name))
    : [];
  const [journal = ''] = journalsOf(run);
  mkdirSync(run.record, { recursive: true });
  cpSync(journal, join(run.record, `journal-before-${now}.jsonl`));
  for (const name of names.filter((each) => !existsSync(join(run.record, each))))
    writeFileAtomic.sync(join(run.record, name), readFileSync(join(copies, name)));
}

function logsOf(entry: Entry | undefined): string {
  if (entry?.type === 'base_gated') return 'logs/base';
  return `logs/${(entry && 'task' in entry && entry.task) || PLAN_LOGS}`;
}
