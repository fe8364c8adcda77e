import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { execaSync } from 'execa';

export function isRunning(pid: number) {
  return /^[^Z]/.test(execaSync('ps', ['-o', 'stat=', '-p', String(pid)], { reject: false }).stdout.trim());
}

/** The processes that work in this folder. Only Linux tells. */
export function processesIn(dir: string) {
  const pids = existsSync('/proc') ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  return pids.flatMap((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(dir)
        ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').slice(0, 200)
        : [];
    } catch {
      return [];
    }
  });
}
