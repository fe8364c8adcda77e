import type { Readable } from 'node:stream';

/** How often pilot pings its relay. */
export const BEAT_MS = 10_000;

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
