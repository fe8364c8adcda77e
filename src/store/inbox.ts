import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  unwatchFile,
  watchFile,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { Entry } from '../core/format/events.js';
import { type Message, type Reply, replySchema } from '../core/format/replies.js';
import { eventsForReply } from '../core/policy/replies.js';
import { PilotError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import type { Journal } from './journal.js';

const LOOK_EVERY_MS = 250;

/**
 * How the person's word reaches a run, whether that is live or not. Anyone may post. A reply leaves only once the journal
 * has it, and the journal takes none twice, so a kill at any point neither loses nor repeats one.
 */
export class Inbox {
  readonly #folder: string;
  readonly #pauseFile: string;

  /** `dir` is the run's folder. */
  constructor(dir: string) {
    this.#folder = join(dir, 'inbox');
    this.#pauseFile = join(dir, 'pause');
  }

  /** The messages arrive together or not at all, after those that were posted before. */
  post(messages: readonly Message[]): void {
    if (messages.length === 0) return;
    const replies = messages.map((message) => replySchema.parse({ id: randomUUID(), message }));
    const position = Number.parseInt(this.#letters().at(-1) ?? '0', 10) + 1;
    mkdirSync(this.#folder, { recursive: true });
    const name = `${String(position).padStart(6, '0')}-${randomUUID()}.json`;
    writeFileAtomic.sync(join(this.#folder, name), `${JSON.stringify(replies)}\n`);
  }

  /** For the holder of the run's lock. */
  deliver(journal: Pick<Journal, 'state' | 'append'>, onEntry: (entry: Entry) => void): void {
    for (const path of this.#letters().map((name) => join(this.#folder, name))) {
      for (const reply of repliesIn(path)) journal.append(...eventsForReply(reply, journal.state)).forEach(onEntry);
      rmSync(path);
    }
  }

  /** A pause is for the live run alone, so it is no reply: the next run begins by taking it back. */
  setPause(isAsked: boolean): void {
    if (isAsked) writeFileSync(this.#pauseFile, '');
    else rmSync(this.#pauseFile, { force: true });
  }

  isPauseAsked(): boolean {
    return existsSync(this.#pauseFile);
  }

  /** Calls back when something may have come, until the returned function is called. It polls, as any disk allows. */
  watch(onChange: () => void): () => void {
    const paths = [this.#folder, this.#pauseFile];
    for (const path of paths) watchFile(path, { interval: LOOK_EVERY_MS }, onChange);
    return (): void => {
      for (const path of paths) unwatchFile(path, onChange);
    };
  }

  #letters(): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names.filter((name) => /^\d+-.*\.json$/.test(name)).sort();
  }
}

function repliesIn(path: string): Reply[] {
  const { data } = z.array(replySchema).safeParse(parseJson(readFileSync(path, 'utf8')));
  if (data !== undefined) return data;
  throw new PilotError(
    `${path} holds a reply that this pilot cannot read.`,
    'Update pilot. Or read the file, move it away, and reply again.',
  );
}
