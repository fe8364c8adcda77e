import { spawnSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

export interface Pipe {
  reader: Readable;
  writerFd: number;
}

/** Starting `mkfifo` takes as long as a short command, so one call makes the pipes of many. */
const MADE_AT_ONCE = 32;
const stock: { readerFd: number; writerFd: number }[] = [];

/**
 * Real pipes for a command's stdout and stderr, or null where they are not needed or cannot be made. Node's own
 * "pipes" are sockets, which Linux cannot open by name, so a script's `echo oops > /dev/stderr` would fail.
 */
export function openOutputPipes(): [Pipe, Pipe] | null {
  if (process.platform === 'linux' && stock.length < 2) restock();
  const [out, err] = stock.splice(0, 2);
  return out && err ? [opened(out), opened(err)] : null;
}

function opened({ readerFd, writerFd }: (typeof stock)[number]): Pipe {
  return { reader: new Socket({ fd: readerFd, readable: true, writable: false }), writerFd };
}

function restock(): void {
  const names = Array.from({ length: MADE_AT_ONCE }, (_, index) => String(index));
  let dir: string | undefined;
  try {
    dir = mkdtempSync(join(tmpdir(), 'pilot-pipes-'));
    if (spawnSync('mkfifo', names, { cwd: dir, stdio: 'ignore' }).status !== 0) return;
    for (const name of names) {
      const readerFd = openSync(join(dir, name), constants.O_RDONLY | constants.O_NONBLOCK);
      stock.push({ readerFd, writerFd: openSync(join(dir, name), constants.O_WRONLY) });
    }
  } catch {
    // The command gets Node's own.
  } finally {
    if (dir !== undefined) rmSync(dir, { recursive: true, force: true });
  }
}
