import { Writable } from 'node:stream';

/** Keeps the last bytes written to it, and passes everything on to `copy` if there is one. */
export class Tail extends Writable {
  readonly #limit: number;
  readonly #copy: Writable | undefined;
  #kept: Buffer = Buffer.alloc(0);
  #written = 0;

  constructor(limit: number, copy?: Writable) {
    super();
    this.#limit = limit;
    this.#copy = copy;
  }

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    this.#written += chunk.length;
    this.#kept = Buffer.concat([this.#kept, chunk.subarray(-this.#limit)]).subarray(-this.#limit);
    if (this.#copy === undefined) done();
    else this.#copy.write(chunk, done);
  }

  get isCut(): boolean {
    return this.#written > this.#limit;
  }

  get text(): string {
    return this.#kept.toString();
  }
}
