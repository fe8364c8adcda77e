import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { MARK_VARIABLE } from './protocol.js';

export interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  mark: string | null;
}

const POLL_MS = 10;
const KILL_AFTER_MS = 500;
const GIVE_UP_AFTER_MS = 5000;
const STAT_BUFFER = Buffer.alloc(2048);
const MARK = new RegExp(`(?:^|[\\0 ])${MARK_VARIABLE}=([\\w.-]+)`);

/** Ends the chosen processes and their descendants, and looks again until none is left, since they may be forking. */
export async function endProcesses(isChosen: (candidate: LiveProcess) => boolean): Promise<void> {
  const started = performance.now();
  const asked = new Set<number>();
  const outOfReach = new Set<number>();
  for (let waited = 0; waited < GIVE_UP_AFTER_MS; waited = performance.now() - started) {
    const family = withDescendants(listProcesses(), (candidate) => asked.has(candidate.pid) || isChosen(candidate));
    const targets = [...family].filter((pid) => !outOfReach.has(pid));
    if (targets.length === 0) return;
    for (const pid of targets) {
      if (waited < KILL_AFTER_MS && asked.has(pid)) continue;
      asked.add(pid);
      if (!sendSignal(pid, waited < KILL_AFTER_MS ? 'SIGTERM' : 'SIGKILL')) outOfReach.add(pid);
    }
    await sleep(POLL_MS);
  }
}

/** Every process but this one and the dead. */
export function listProcesses(): LiveProcess[] {
  const all = process.platform === 'linux' ? listFromProc() : listFromPs();
  return all.filter(({ pid }) => pid !== process.pid);
}

/** False when the target has gone, or belongs to someone else. A negative target is a process group. */
export function sendSignal(target: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}

/** Reads the columns pid, ppid, pgid, stat, and the command followed by its environment. */
export function parsePs(listing: string): LiveProcess[] {
  return listing.split('\n').flatMap((line) => {
    const [, pid, parent, group, state] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)/.exec(line) ?? [];
    if (state === undefined || state.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), mark: markIn(line) };
  });
}

function withDescendants(all: LiveProcess[], isRoot: (candidate: LiveProcess) => boolean): Set<number> {
  const family = new Set(all.filter(isRoot).map(({ pid }) => pid));
  // A Set's iterator also visits what is added along the way.
  for (const member of family) {
    for (const { pid, parent } of all) if (parent === member) family.add(pid);
  }
  return family;
}

/** It runs after every command, so it reads as little as it can: only a process younger than this one has a mark of its. */
function listFromProc(): LiveProcess[] {
  const bornAt = (fields: string[]): number => Number(fields[19]);
  const ownBirth = bornAt(statOf('self'));
  return readdirSync('/proc').flatMap((name) => {
    const fields = /^\d+$/.test(name) ? statOf(name) : [];
    const [state, parent, group] = fields;
    // A process whose first thread has ended shows as a zombie while its other threads run on.
    if (state === undefined || (state === 'Z' && Number(fields[17]) <= 1)) return [];
    const mark = bornAt(fields) < ownBirth ? null : markIn(readOrEmpty(`/proc/${name}/environ`));
    return { pid: Number(name), parent: Number(parent), group: Number(group), mark };
  });
}

/** The fields after the program's name, which is in brackets and may itself hold spaces and brackets. None once it has gone. */
function statOf(name: string): string[] {
  let fd: number | undefined;
  try {
    fd = openSync(`/proc/${name}/stat`, 'r');
    const stat = STAT_BUFFER.toString('latin1', 0, readSync(fd, STAT_BUFFER));
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  } catch {
    return [];
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function listFromPs(): LiveProcess[] {
  const argv = ['-axEww', '-o', 'pid=,ppid=,pgid=,stat=,command='];
  return parsePs(execFileSync('/bin/ps', argv, { encoding: 'latin1', env: {}, maxBuffer: Infinity }));
}

function markIn(environment: string): string | null {
  return MARK.exec(environment)?.[1] ?? null;
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}
