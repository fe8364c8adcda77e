import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';

export interface OutputLog {
  stream: Writable;
  /** The last of what was written, as text. */
  tail(): string;
  close(): Promise<void>;
}

export interface OutputObserver {
  onChunk?(chunk: Buffer): void;
  /** The disk or `onChunk` failed. The stream goes on taking output, so that the writer can end. */
  onError(error: unknown): void;
}

const TAIL_BYTES = 2000;

/** Appends a program's output to a file, with back-pressure. */
export async function openOutputLog(path: string, { onChunk, onError }: OutputObserver): Promise<OutputLog> {
  await mkdir(dirname(path), { recursive: true });
  const file = await open(path, 'a', 0o600);
  let tail = Buffer.alloc(0);
  const record = async (chunk: Buffer): Promise<void> => {
    tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    await file.appendFile(chunk);
    onChunk?.(chunk);
  };
  const stream = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      record(chunk)
        .catch(onError)
        .then(() => done(), done);
    },
  });
  const close = async (): Promise<void> => {
    await finished(stream.end());
    await file.close();
  };
  return { stream, tail: () => tail.toString().trim(), close };
}
