import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Writable } from 'node:stream';
import { withCommas } from './text.js';

const HEAD_BYTES = 16 * 2 ** 20;
const TAIL_BYTES = 4 * 2 ** 20;

/** A log file that keeps the start and the end of any amount of output, and says how much lay between them. */
export class CappedLog extends Writable {
  readonly #file: FileHandle;
  #headRoom = HEAD_BYTES;
  /** What came after the head. It is written at the end, less the oldest. */
  readonly #tail: Buffer[] = [];
  #tailBytes = 0;
  #leftOut = 0;

  private constructor(file: FileHandle) {
    super();
    this.#file = file;
  }

  static async open(path: string): Promise<CappedLog> {
    const create = (): Promise<FileHandle> =>
      mkdir(dirname(path), { recursive: true }).then(() => open(path, 'w', 0o600));
    // `git clean` may take the folder between the two.
    return new CappedLog(await create().catch(create));
  }

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    const head = chunk.subarray(0, this.#headRoom);
    this.#headRoom -= head.length;
    if (head.length < chunk.length) this.#hold(chunk.subarray(head.length));
    this.#file.appendFile(head).then(() => done(), done);
  }

  override _final(done: (error?: Error | null) => void): void {
    const gap = this.#leftOut === 0 ? '' : `\n[pilot left out ${withCommas(this.#leftOut)} bytes here]\n`;
    this.#file.appendFile(Buffer.concat([Buffer.from(gap), ...this.#tail])).then(() => done(), done);
  }

  override _destroy(error: Error | null, done: (error?: Error | null) => void): void {
    this.#file.close().then(() => done(error), done);
  }

  #hold(chunk: Buffer): void {
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    for (let oldest = this.#tail[0]; oldest && this.#tailBytes - oldest.length >= TAIL_BYTES; oldest = this.#tail[0]) {
      this.#tail.shift();
      this.#tailBytes -= oldest.length;
      this.#leftOut += oldest.length;
    }
  }
}
