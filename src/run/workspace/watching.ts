import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { AgentFailure } from '../../core/format/attempts.js';
import { describeDifferences, type Fingerprint, takeFingerprint, UnreadableWatch } from '../../gate/watch.js';
import { PilotError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import type { Context } from '../context.js';

const fingerprintSchema = z.record(z.string(), z.string());

/** Call before an attempt. The function that it returns tells, afterwards, what became of the `[[gate.watch]]` paths. */
export async function startWatching(lane: number, context: Context): Promise<() => Promise<AgentFailure | null>> {
  const { config, repository, run, env } = context;
  if (config.gate.watch.length === 0) return async () => null;
  const look = (): Promise<Fingerprint | UnreadableWatch> =>
    takeFingerprint(config.gate.watch, repository.root, env).catch((error) => {
      if (error instanceof UnreadableWatch) return error;
      throw error;
    });
  // It outlives a crash, so that what a killed attempt changed is still seen.
  const file = join(run.record, lane === 0 ? 'watched.json' : `watched-${lane}.json`);
  const kept = await readText(file);
  const before = kept === null ? await look() : fingerprintSchema.parse(JSON.parse(kept));
  if (before instanceof UnreadableWatch) {
    throw new PilotError(before.message, 'Correct [[gate.watch]], and run again with -approve. It needs GNU find.');
  }
  await writeFileAtomic(file, JSON.stringify(before));

  return async () => {
    const after = await look();
    const message = after instanceof UnreadableWatch ? after.message : describeDifferences(before, after);
    await rm(file);
    return message === null ? null : { cause: 'watch', message };
  };
}
