import { Writable } from 'node:stream';

interface LineHandlers {
  onLine(line: string): void;
  onSkipped?(): void;
}

interface LineSplitter {
  push(chunk: Buffer): void;
  /** Hands over a last line that has no newline. */
  flush(): void;
}

const LONGEST_LINE = 4 * 1024 * 1024;
const NEWLINE = 0x0a;

/** Splits bytes into lines in bounded memory: a line that is too long is dropped as it arrives. */
export function lineSplitter({ onLine, onSkipped }: LineHandlers): LineSplitter {
  let pieces: Buffer[] = [];
  let length = 0;
  const keep = (piece: Buffer): void => {
    length += piece.length;
    if (length > LONGEST_LINE) pieces = [];
    else pieces.push(piece);
  };
  const flush = (): void => {
    const line = length > LONGEST_LINE ? null : Buffer.concat(pieces).toString();
    pieces = [];
    length = 0;
    if (line === null) onSkipped?.();
    else if (line !== '') onLine(line);
  };
  const push = (chunk: Buffer): void => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      keep(chunk.subarray(start, end));
      flush();
      start = end + 1;
    }
    keep(chunk.subarray(start));
  };
  return { push, flush };
}

export function lineSink(onLine: (line: string) => void): Writable {
  const lines = lineSplitter({ onLine });
  return new Writable({
    write(chunk: Buffer, _encoding, done): void {
      lines.push(chunk);
      done();
    },
  });
}
