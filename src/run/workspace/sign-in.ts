import type { RoleConfig } from '../../config/config.js';
import { tryLock } from '../../support/lock.js';
import type { Context } from '../context.js';

/** A sign-in's refresh token works once, so two CLIs that shared it would sign each other out. */
export async function withSignIn<T>(role: RoleConfig, context: Context, use: () => Promise<T>): Promise<T> {
  const { sandboxes, observer, clock, signal } = context;
  const subject = sandboxes.signInLockOf(role);
  if (subject === undefined) return use();
  for (;;) {
    const lock = await tryLock(subject);
    if (lock !== null) return use().finally(lock.release);
    observer.doing(`waiting for the sign-in of ${role.name}, which serves one attempt at a time`);
    await clock.waitUntil(clock.now() + 250, signal);
  }
}
