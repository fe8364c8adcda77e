import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';

interface OutputObserver {
  onChunk(chunk: Buffer): void;
  /** The disk or `onChunk` failed. The stream goes on taking output, so that the writer can end. */
  onError(error: unknown): void;
}

/** Gives `work` a stream that appends a program's output to a file, with back-pressure. */
export async function withOutputLog<T>(
  path: string,
  { onChunk, onError }: OutputObserver,
  work: (log: Writable) => Promise<T>,
): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  const file = await open(path, 'a', 0o600);
  const log = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      file
        .appendFile(chunk)
        .then(() => onChunk(chunk))
        .catch(onError)
        .then(() => done(), done);
    },
  });
  try {
    return await work(log);
  } finally {
    await finished(log.end());
    await file.close();
  }
}
