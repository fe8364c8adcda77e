import type { Readable, Writable } from 'node:stream';

const TICK_MS = 50;
const IDLE_TICKS = 20;
const MORE_THAN_A_PIPE_HOLDS = 8 * 1024 * 1024;

/** Copies a command's output one chunk at a time, and never ends the sink. */
export class OutputCopy {
  /** The number of bytes read. It never rejects. */
  readonly done: Promise<number>;
  readonly #source: Readable;
  #bytes = 0;
  #writing = false;

  /** Once the sink breaks, `onBroken` is called and the rest is dropped. */
  constructor(source: Readable, sink: Writable | undefined, onBroken: () => void) {
    this.#source = source;
    this.done = this.#copy(sink, onBroken);
  }

  /**
   * For when the command is over: copies what the pipe still holds, without waiting for an end that a stray process
   * may withhold. It counts turns spent waiting for input, so a slow sink or a stalled machine loses nothing.
   */
  async drain(): Promise<number> {
    const limit = this.#bytes + MORE_THAN_A_PIPE_HOLDS;
    let idleTicks = 0;
    const timer = setInterval(() => {
      if (!this.#writing) idleTicks += 1;
      if (idleTicks > IDLE_TICKS || this.#bytes > limit) this.#source.destroy();
    }, TICK_MS);
    return this.done.finally(() => clearInterval(timer));
  }

  async #copy(sink: Writable | undefined, onBroken: () => void): Promise<number> {
    let target = sink;
    try {
      for await (const chunk of this.#source) {
        this.#bytes += chunk.length;
        this.#writing = true;
        if (target && !(await write(target, chunk))) {
          target = undefined;
          onBroken();
        }
        this.#writing = false;
      }
    } catch {
      // A source that was cut short shows in the count.
    }
    return this.#bytes;
  }
}

/** Pipes a command's input. A command may exit without reading it, so a broken sink is no error. */
export function feed(source: Readable, sink: Writable, onBroken: () => void): void {
  sink.on('error', () => {});
  source.on('error', onBroken);
  if (source.destroyed && !source.readableEnded) onBroken();
  source.once('close', () => {
    if (!source.readableEnded) onBroken();
  });
  source.pipe(sink);
}

function write(sink: Writable, chunk: Buffer): Promise<boolean> {
  return new Promise((resolve) => {
    // A stream that is destroyed in the middle of a write never calls back.
    const onClose = (): void => resolve(false);
    sink.once('close', onClose);
    sink.write(chunk, (error) => {
      sink.off('close', onClose);
      resolve(!error);
    });
  });
}
