import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { promisify } from 'node:util';
import { CappedLog } from '../support/capped-log.js';

interface OutputObserver {
  onChunk(chunk: Buffer): void;
  /** The disk or `onChunk` failed. The stream goes on taking output, so that the writer can end. */
  onError(error: unknown): void;
}

/** Gives `work` a stream that writes a program's output to a log, with back-pressure. */
export async function withOutputLog<T>(
  path: string,
  { onChunk, onError }: OutputObserver,
  work: (log: Writable) => Promise<T>,
): Promise<T> {
  const file = (await CappedLog.open(path)).on('error', onError);
  const write = promisify<Buffer, void>((chunk, done) => file.write(chunk, (error) => done(error, undefined)));
  const log = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      write(chunk)
        .then(() => onChunk(chunk))
        .catch(onError)
        .then(() => done(), done);
    },
  });
  try {
    return await work(log);
  } finally {
    await finished(log.end());
    await finished(file.end()).catch(onError);
  }
}
