import { spawnSync } from 'node:child_process';
import { deliveredBranches } from '../../core/state/branches.js';
import { foldersOf, planNameOf, runsIn } from '../../store/places.js';
import type { FoundRun } from '../../store/runs.js';
import { readSnapshot } from '../../store/snapshot.js';
import { isLocked } from '../../support/lock.js';
import { inRepository } from '../paths.js';
import { describeStatus, statusOf } from '../views/status.js';

export async function status(plan: string | undefined, { json }: { json?: boolean }): Promise<number> {
  const { run, state } = fromSnapshot(plan) ?? (await fromJournal(plan));
  const present = git('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads');
  const deleted = deliveredBranches(state).flatMap(({ branch }) => (present.includes(branch) ? [] : branch));
  const facts = { root: run.root, isRunning: await isLocked(run.record), deleted };
  process.stdout.write(`${json ? JSON.stringify(statusOf(state, facts), null, 2) : describeStatus(state, facts)}\n`);
  return 0;
}

/** Loading the journal's schemas and folding a long night take several times as long as all the rest. */
function fromSnapshot(plan: string | undefined): FoundRun | null {
  const [root, gitDir] = git('rev-parse', '--show-toplevel', '--absolute-git-dir');
  if (!root || !gitDir) return null;
  const planPath = plan && inRepository(root, plan);
  const run = planPath ? foldersOf({ root, gitDir }, planNameOf(planPath)) : runsIn({ root, gitDir })[0];
  const state = run && readSnapshot(run);
  return run && state && (planPath ?? state.planPath) === state.planPath ? { run, state } : null;
}

async function fromJournal(plan: string | undefined): Promise<FoundRun> {
  const { findRun, thisRepository } = await import('../locate.js');
  return findRun(await thisRepository(), plan);
}

/** The lines that git prints. It is called directly, since a client library takes longer to load than to ask. */
function git(...args: string[]): string[] {
  return spawnSync('git', args, { encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY }).stdout?.split('\n') ?? [];
}
