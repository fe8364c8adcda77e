import { lstat, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { orElse } from '../support/debug.js';
import { hasCode, PilotError } from '../support/errors.js';

/** A holder renews its lock every second. One that has not for this long is dead. */
const STALE_MS = 5000;
const RETRY_MS = 50;
const TIMEOUT_MS = 120_000;

/**
 * Runs `work` while no other process holds `path`. This lock is a folder and not the socket of `pilot run`, since the
 * three agents may share nothing but files, and their own sandboxes may forbid sockets.
 */
export async function withFolderLock<T>(path: string, work: (assertHeld: () => void) => Promise<T>): Promise<T> {
  let isLost = false;
  const release = await take(path, () => {
    isLost = true;
  });
  try {
    return await work(() => {
      if (isLost) throw new PilotError(`This process stood still and lost ${path}.`, 'Run the command again.');
    });
  } finally {
    if (!isLost) await release();
  }
}

type Release = () => Promise<void>;

async function take(path: string, onLost: () => void): Promise<Release> {
  for (let waited = 0; waited < TIMEOUT_MS; waited += RETRY_MS) {
    // Replacing a dead holder's lock takes two steps, which two takers must not mix.
    const endTurn = await tryTake(`${path}.turn`, () => undefined);
    if (endTurn !== null) {
      const release = await tryTake(path, onLost).finally(endTurn);
      if (release !== null) return release;
    }
    await sleep(RETRY_MS);
  }
  throw new PilotError(`Another process has held ${path} for two minutes.`, 'Let it finish or end it, and try again.');
}

async function tryTake(path: string, onCompromised: () => void): Promise<Release | null> {
  // The Korylus tools leave a plain file under this name.
  if ((await lstat(path).catch(orElse(null)))?.isFile()) await rm(path, { force: true });
  try {
    return await lock(path, { lockfilePath: path, realpath: false, stale: STALE_MS, update: 1000, onCompromised });
  } catch (error) {
    if (hasCode(error, 'ELOCKED')) return null;
    throw error;
  }
}
