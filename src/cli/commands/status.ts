import { spawnSync } from 'node:child_process';
import { readSnapshot } from '../../store/snapshot.js';
import { isLocked } from '../../support/lock.js';
import type { FoundRun } from '../locate.js';
import { inRepository, runDirOf } from '../paths.js';
import { describeStatus, statusOf } from '../views/status.js';

type Found = FoundRun & { root: string };

export async function status(plan: string | undefined, { json }: { json?: boolean }): Promise<number> {
  const { root, dir, state } = fromSnapshot(plan) ?? (await fromJournal(plan));
  const isRunning = await isLocked(dir);
  const text = json
    ? JSON.stringify(statusOf(state, root, isRunning), null, 2)
    : describeStatus(state, root, isRunning);
  process.stdout.write(`${text}\n`);
  return 0;
}

/** Loading the journal's schemas and folding a long night take several times as long as all the rest. */
function fromSnapshot(plan: string | undefined): Found | null {
  const root = spawnSync('git', ['rev-parse', '--show-toplevel'], { encoding: 'utf8' }).stdout?.replace(/\n$/, '');
  const dir = root ? runDirOf(root, plan) : undefined;
  const state = dir === undefined ? null : readSnapshot(dir);
  const isWanted = state !== null && (plan === undefined || inRepository(root, plan) === state.planPath);
  return dir !== undefined && isWanted ? { root, dir, state } : null;
}

async function fromJournal(plan: string | undefined): Promise<Found> {
  const { findRun, thisRepository } = await import('../locate.js');
  const { root } = await thisRepository();
  return { root, ...findRun(root, plan) };
}
