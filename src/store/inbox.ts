import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, unwatchFile, watchFile } from 'node:fs';
import { basename, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { Entry } from '../core/format/events.js';
import { type Message, type Reply, replySchema } from '../core/format/replies.js';
import { eventsForReply } from '../core/policy/replies/effects.js';
import { PilotError } from '../support/errors.js';
import { readIfThere } from '../support/files.js';
import { parseJson } from '../support/json.js';
import type { Journal } from './journal.js';
import { INBOX } from './places.js';

export const LOOK_EVERY_MS = 250;

/** A run that is held stays alive, so that the page can let it go on. */
export type PauseKind = 'end' | 'hold';

const letterSchema = z.array(replySchema);

/**
 * How the person's word reaches a run, whether that is live or not. Anyone may post. A reply leaves only once the journal
 * has it, and the journal takes none twice, so a kill at any point neither loses nor repeats one.
 */
export class Inbox {
  readonly #folder: string;
  readonly #pauseFile: string;

  /** `dir` is the run's folder. */
  constructor(dir: string) {
    this.#folder = join(dir, INBOX);
    this.#pauseFile = join(dir, 'pause');
  }

  /** The messages arrive together or not at all, after those that were posted before. */
  post(messages: readonly Message[]): void {
    if (messages.length > 0) this.#write(messages.map((message) => ({ id: randomUUID(), message })));
  }

  /** Whoever cannot tell whether it arrived may send it again: the journal takes an id once. */
  send(reply: Reply): void {
    if (!this.queued().some(({ id }) => id === reply.id)) this.#write([reply]);
  }

  /** Read this before the journal, or a reply that moves from here to there meanwhile is in neither. */
  queued(): Reply[] {
    return this.#letters().flatMap(repliesIn);
  }

  /** It is too late once a run has read it. */
  withdraw(id: string): void {
    for (const path of this.#letters())
      if (repliesIn(path).every((reply) => reply.id === id)) rmSync(path, { force: true });
  }

  /** For the holder of the run's lock. */
  deliver(journal: Pick<Journal, 'state' | 'append'>, onEntry: (entry: Entry) => void): void {
    for (const path of this.#letters()) {
      for (const reply of repliesIn(path)) journal.append(...eventsForReply(reply, journal.state)).forEach(onEntry);
      rmSync(path, { force: true });
    }
  }

  /** A pause is for the live run alone, so it is no reply: the next run begins by taking it back. */
  setPause(kind: PauseKind | null): void {
    if (kind === null) rmSync(this.#pauseFile, { force: true });
    else writeFileAtomic.sync(this.#pauseFile, kind, { fsync: false });
  }

  pauseAsked(): PauseKind | null {
    const kind = readIfThere(this.#pauseFile);
    return kind === null || kind === 'hold' ? kind : 'end';
  }

  /** Calls back when something may have come, until the returned function is called. It polls, as any disk allows. */
  watch(onChange: () => void): () => void {
    const paths = [this.#folder, this.#pauseFile];
    for (const path of paths) watchFile(path, { interval: LOOK_EVERY_MS }, onChange);
    return (): void => {
      for (const path of paths) unwatchFile(path, onChange);
    };
  }

  #write(replies: readonly Reply[]): void {
    const position = Number.parseInt(basename(this.#letters().at(-1) ?? '0'), 10) + 1;
    mkdirSync(this.#folder, { recursive: true });
    const name = `${String(position).padStart(6, '0')}-${randomUUID()}.json`;
    writeFileAtomic.sync(join(this.#folder, name), `${JSON.stringify(letterSchema.parse(replies))}\n`);
  }

  #letters(): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names
      .filter((name) => /^\d+-.*\.json$/.test(name))
      .sort()
      .map((name) => join(this.#folder, name));
  }
}

/** None when the letter has just been delivered or withdrawn. */
function repliesIn(path: string): Reply[] {
  const { data } = letterSchema.safeParse(parseJson(readIfThere(path) ?? '[]'));
  if (data !== undefined) return data;
  throw new PilotError(
    `${path} holds a reply that this pilot cannot read.`,
    'Update pilot. Or read the file, move it away, and reply again.',
  );
}
