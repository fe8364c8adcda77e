import { once } from 'node:events';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { isLocked, tryLock } from '../../src/support/lock.js';
import { shippedPath } from '../../src/support/shipped.js';
import { scratchDir } from './scratch.js';

it('stays with a holder that is suspended, however often others look, and is free once that dies', async () => {
  const subject = scratchDir();
  const hold = `const { tryLock } = await import(process.argv[1]); await tryLock(process.argv[2]); console.log(); setInterval(() => {}, 1000)`;
  const holder = execa(
    process.execPath,
    ['--input-type=module', '-e', hold, shippedPath('dist/support/lock.js'), subject],
    { reject: false },
  );
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  holder.kill('SIGSTOP');
  // More than fit in the queue of a socket that accepts nobody.
  for (let look = 0; look < 600; look++) expect(await isLocked(subject)).toBe(true);
  expect(await tryLock(subject)).toBe(null);
  holder.kill('SIGKILL');
  await holder;
  expect(await isLocked(subject)).toBe(false);
});
