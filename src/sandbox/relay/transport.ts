import { Duplex, type Readable } from 'node:stream';
import { CONNECTION_WINDOW } from './protocol.js';

/** How often pilot pings its relay. */
const BEAT_MS = 10_000;

/** Joins the two directions of the relay's stdio into the one stream that HTTP/2 wants. */
export function joinTransport(input: Readable, send: (bytes: Buffer, sent: () => void) => void): Duplex {
  const transport = new Duplex({
    // HTTP/2 stops reading while a write is pending, and Podman stops taking input while its output is unread.
    // Room for all that flow control lets the other end send keeps the two from waiting on each other.
    readableHighWaterMark: 2 * CONNECTION_WINDOW,
    read: (): void => void input.resume(),
    writev: (writes, done): void => send(Buffer.concat(writes.map(({ chunk }) => chunk)), () => done()),
  });
  input.on('data', (chunk: Buffer) => {
    if (!transport.destroyed && !transport.push(chunk)) input.pause();
  });
  // Whatever still comes is dropped, so that the other end is never stuck in a write.
  transport.once('close', () => input.resume());
  return transport;
}

/**
 * Calls `onBeat` with the number of beats for which a stream has brought nothing. It counts beats and not time, so a
 * machine that wakes from sleep does not take its own absence for the other end's.
 */
export function watchSilence(input: Readable, onBeat: (silentBeats: number) => void): () => void {
  let silentBeats = 0;
  input.on('data', () => {
    silentBeats = 0;
  });
  const timer = setInterval(() => onBeat(++silentBeats), BEAT_MS).unref();
  return () => clearInterval(timer);
}
