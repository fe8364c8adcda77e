import { createHash } from 'node:crypto';

/** Numbers from 0 up to 1 that the seed alone decides. */
export function seededRandom(seed: number) {
  let count = 0;
  return () => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}
