import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { promisify } from 'node:util';
import { CappedLog } from '../../support/capped-log.js';
import { lineFilter } from './line-filter.js';

interface OutputObserver {
  /** How the lines begin that stay out of the log. `onChunk` gets them all the same. */
  unlogged?: RegExp;
  /** Also gets what is logged. */
  copy?: { write(chunk: Buffer): unknown };
  onChunk(chunk: Buffer): void;
  /** The disk or `onChunk` failed. The stream goes on taking output, so that the writer can end. */
  onError(error: unknown): void;
}

/** Gives `work` a stream that writes a program's output to a log, with back-pressure. */
export async function withOutputLog<T>(
  path: string,
  { unlogged, copy, onChunk, onError }: OutputObserver,
  work: (log: Writable) => Promise<T>,
): Promise<T> {
  const file = (await CappedLog.open(path)).on('error', onError);
  const append = promisify<Buffer, void>((chunk, done) => file.write(chunk, (error) => done(error, undefined)));
  const filter = lineFilter(unlogged);
  const write = async (bytes: Buffer): Promise<void> => {
    if (bytes.length === 0) return;
    copy?.write(bytes);
    await append(bytes);
  };
  const log = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      write(filter.push(chunk))
        .then(() => onChunk(chunk))
        .catch(onError)
        .then(() => done(), done);
    },
  });
  try {
    return await work(log);
  } finally {
    await finished(log.end());
    await write(filter.flush()).catch(onError);
    await finished(file.end()).catch(onError);
  }
}
