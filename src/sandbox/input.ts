import { Readable } from 'node:stream';
import type { Command } from './sandbox.js';

export function inputOf({ stdin }: Command): Readable | undefined {
  if (typeof stdin !== 'string' && !Buffer.isBuffer(stdin)) return stdin;
  return Readable.from(slices(typeof stdin === 'string' ? Buffer.from(stdin) : stdin));
}

/** HTTP/2 counts a whole write against its memory limit, however little of it can be sent. */
function* slices(bytes: Buffer): Generator<Buffer> {
  const size = 256 * 1024;
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}
