import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { blocks } from '../../core/state/command-results.js';
import { findTask, lastGate } from '../../core/state/queries.js';
import type { Clone } from '../../gate/clone.js';
import type { Context } from '../context.js';

/** Copies in the last gate's logs of which a prompt shows only part. Gives their paths inside, by those outside. */
export async function putGateLogs({ task }: AttemptSpec, clone: Clone, context: Context): Promise<Map<string, string>> {
  const work = findTask(context.state(), task)?.work;
  const cut = (work ? lastGate(work) : undefined)?.commands.filter((run) => blocks(run) && run.failures !== undefined);
  const copies = new Map<string, string>();
  for (const [index, { log }] of (cut ?? []).entries()) {
    const file = join(context.repository.root, log);
    if (existsSync(file)) copies.set(log, await clone.putPrivateFile(`gate-${index + 1}.log`, createReadStream(file)));
  }
  return copies;
}
