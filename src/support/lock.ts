import { once } from 'node:events';
import { mkdir, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { digest } from './digest.js';
import { hasCode } from './errors.js';

export interface Lock {
  release(): Promise<void>;
}

/**
 * Takes the lock on `subject`, or returns null when a living process has it. The lock is a listening socket, since the
 * kernel then frees it the moment its holder dies, and never while the holder is only suspended.
 */
export async function tryLock(subject: string): Promise<Lock | null> {
  const path = socketPath(subject);
  await mkdir(socketDir(), { recursive: true, mode: 0o700 });
  const { lock } = await import('proper-lockfile');
  // Replacing a dead holder's socket takes two steps, which two takers must not mix.
  const endTurn = await lock(path, {
    realpath: false,
    stale: 2000,
    retries: { retries: 100, maxTimeout: 100, minTimeout: 20 },
  });
  try {
    if (await isLocked(subject)) return null;
    await rm(path, { force: true });
    const server = createServer((socket) => socket.destroy()).unref();
    await once(server.listen(path), 'listening');
    return { release: () => new Promise((resolve) => server.close(() => resolve())) };
  } finally {
    await endTurn();
  }
}

/** Does the work while it holds the lock. When another process has that, it does `whenTaken` instead. */
export async function withLock<T>(subject: string, work: () => Promise<T>, whenTaken: () => T): Promise<T> {
  const lock = await tryLock(subject);
  return lock === null ? whenTaken() : work().finally(lock.release);
}

export function isLocked(subject: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(socketPath(subject));
    // A suspended holder accepts nobody, so its queue fills, and that is another error.
    socket.once('error', (error) => resolve(!hasCode(error, 'ENOENT') && !hasCode(error, 'ECONNREFUSED')));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

function socketPath(subject: string): string {
  return join(socketDir(), digest(subject, 24));
}

/** Not under TMPDIR, which differs between a shell and cron, and can be too long for a socket's path. */
function socketDir(): string {
  return `/tmp/koryluspilot-${userInfo().uid}`;
}
