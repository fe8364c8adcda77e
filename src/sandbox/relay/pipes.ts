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

/**
 * Real pipes for a command's stdout and stderr, or null where they are not needed or cannot be made. Node's own
 * "pipes" are sockets, which Linux cannot open by name, so a script's `echo oops > /dev/stderr` would fail.
 */
export function openOutputPipes(): [Pipe, Pipe] | null {
  if (process.platform !== 'linux') return null;
  let dir: string | undefined;
  try {
    dir = mkdtempSync(join(tmpdir(), 'pilot-pipes-'));
    if (spawnSync('mkfifo', ['out', 'err'], { cwd: dir, stdio: 'ignore' }).status !== 0) return null;
    return [openPipe(join(dir, 'out')), openPipe(join(dir, 'err'))];
  } catch {
    return null;
  } finally {
    if (dir !== undefined) rmSync(dir, { recursive: true, force: true });
  }
}

function openPipe(path: string): Pipe {
  const readerFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writerFd = openSync(path, constants.O_WRONLY);
  return { reader: new Socket({ fd: readerFd, readable: true, writable: false }), writerFd };
}
