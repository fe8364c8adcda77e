import { plain } from './text.js';

let write: ((line: string) => void) | undefined;

/** From now on, errors that pilot passes over are told to `writer`. */
export function showSwallowed(writer: (line: string) => void): void {
  write = writer;
}

/** For an error that changes nothing that the person must know. */
export function swallow(error: unknown): undefined {
  write?.(`debug: ${plain(error instanceof Error ? (error.stack ?? error.message) : String(error))}\n`);
}

/** For `catch`: swallows the error, and gives this in place of the result. */
export function orElse<T>(fallback: T): (error: unknown) => T {
  return (error) => swallow(error) ?? fallback;
}
