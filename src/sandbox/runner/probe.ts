import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PilotError } from '../../support/errors.js';
import { Tail } from '../../support/tail.js';
import type { Sandbox } from '../sandbox.js';

const PROBE_PREFIX = '.pilot-probe-';

/**
 * Proves that the runner's working directory is the clone, and returns its path as seen from inside. pilot resets
 * that directory, so a runner that started in the person's checkout would destroy their work.
 */
export async function locateClone(run: Sandbox['run'], prefix: readonly string[], cloneDir: string): Promise<string> {
  const name = `${PROBE_PREFIX}${randomUUID()}`;
  const token = randomUUID();
  const [stdout, stderr] = [new Tail(2000), new Tail(2000)];
  await mkdir(cloneDir, { recursive: true });
  try {
    await writeFile(join(cloneDir, name), `${token}\n`);
    await run({ argv: ['sh', '-c', 'cat "$1" && pwd', 'sh', name], stdout, stderr });
  } finally {
    await removeProbes(cloneDir);
  }

  const inside = new RegExp(`${token}\\n(/.*)`).exec(stdout.text)?.[1];
  if (inside !== undefined) return inside;
  throw new PilotError(
    `The runner \`${prefix.join(' ')}\` does not start its commands in ${cloneDir}.\n${stderr.text.trim()}`.trim(),
    `Make ${cloneDir} the runner's working directory, as a mount if need be, and give it no TTY.`,
  );
}

/** Also those that a killed pilot left, which would otherwise pass for an agent's work. */
async function removeProbes(cloneDir: string): Promise<void> {
  for (const name of await readdir(cloneDir)) {
    if (name.startsWith(PROBE_PREFIX)) await rm(join(cloneDir, name), { recursive: true, force: true });
  }
}
