import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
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

function listFromProc(): LiveProcess[] {
  return readdirSync('/proc').flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    const stat = readOrEmpty(`/proc/${name}/stat`);
    // The program's name comes first, in brackets, and may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, parent, group] = fields;
    // A process whose first thread has ended shows as a zombie while its other threads run on.
    const isDead = state === 'Z' && Number(fields[17]) <= 1;
    if (stat === '' || isDead) return [];
    const mark = markIn(readOrEmpty(`/proc/${name}/environ`));
    return { pid: Number(name), parent: Number(parent), group: Number(group), mark };
  });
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
