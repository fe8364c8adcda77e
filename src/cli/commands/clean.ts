import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import { projectOf, readConfig } from '../../config/read.js';
import type { Point } from '../../core/format/records.js';
import type { RunState } from '../../core/state/state.js';
import type { Repository } from '../../git/repository.js';
import { approvedConfig } from '../../run/open/inputs.js';
import { needsRuntime } from '../../run/open/resources.js';
import { mergedBranches } from '../../run/restore.js';
import { openHub } from '../../run/session.js';
import type { Cleaned, Cleaning } from '../../sandbox/cleaning.js';
import { cleanEngine } from '../../sandbox/docker/clean.js';
import { cleanFolders } from '../../sandbox/host/folders.js';
import { readState } from '../../store/journal.js';
import { DOCTOR_DIR, DRAFT, foldersOf, runsIn } from '../../store/places.js';
import { PilotError } from '../../support/errors.js';
import { isLocked, type Lock, tryLock } from '../../support/lock.js';
import { counted, plain } from '../../support/text.js';
import { agrees } from '../ask.js';
import { dataDir } from '../data-dir.js';
import { findRun, latestRun } from '../find-run.js';
import { configFile, thisRepository } from '../locate.js';
import { withProgress } from '../views/progress.js';

/** Removes what pilot can make again. The hub, the journals and the sign-ins are not among that. */
export async function clean(
  plan: string | undefined,
  options: { all?: boolean; branches?: boolean; config?: string },
): Promise<number> {
  const { all = false } = options;
  const repository = await thisRepository();
  const { root } = repository;
  if (all && plan !== undefined) throw new PilotError('--all means every plan.', 'Leave out the plan, or --all.');
  const run = plan === undefined ? latestRun(repository) : await findRun(repository, plan);
  const config =
    run === null || options.config !== undefined
      ? (await readConfig(root, configFile(root, options.config))).config
      : approvedConfig(run.state);
  const project = run?.state.project ?? projectOf(config, root);
  const dirs = [...runsIn(repository), foldersOf(repository, DRAFT)]
    .map(({ record }) => record)
    .concat(join(root, DOCTOR_DIR));
  const one = all ? null : run;
  const own = one === null ? dirs : [one.run.record];

  const locks: Lock[] = [];
  try {
    for (const dir of own) locks.push((await tryLock(dir)) ?? refuseWhileRunning());
    const others = await Promise.all(dirs.filter((dir) => !own.includes(dir)).map(isLocked));
    const target = { dataDir: dataDir(), project, plan: one?.state.name ?? null };
    const shared = !others.includes(true);
    const removed = await cleanRuntime({ ...target, env: process.env, snapshots: shared }, config);
    const clones = await cleanFolders({ ...target, runnerClones: shared });
    const counts = [
      counted(removed.sandboxes, config.sandbox.runtime === 'kubernetes' ? 'volume' : 'container'),
      counted(removed.snapshots, 'snapshot'),
    ];
    const scope = one === null ? 'every plan' : plain(one.state.planPath);
    process.stdout.write(
      `Removed ${counts.join(', ')} and ${counted(clones, 'clone')} outside containers, for ${scope}. Reports and sign-ins stay.\n`,
    );
    const states = one === null ? runsIn(repository).flatMap((each) => readState(each) ?? []) : [one.state];
    await offerBranches(states, repository, options.branches === true);
    return 0;
  } finally {
    await Promise.all(locks.map((lock) => lock.release()));
  }
}

async function offerBranches(states: readonly RunState[], repository: Repository, isAgreed: boolean): Promise<void> {
  const spent: Point[] = [];
  for (const state of states) {
    const deps = {
      repository,
      hub: await openHub(state.project, { dataDir: dataDir(), env: process.env }),
      config: approvedConfig(state),
    };
    spent.push(...(await withProgress((observer) => mergedBranches(state, { ...deps, observer }))));
  }
  if (spent.length === 0) return;
  process.stdout.write(`These branches are merged: ${spent.map(({ branch }) => branch).join(', ')}\n`);
  if (!isAgreed && !(await agrees('Remove them?', false))) {
    process.stdout.write('They stay. `pilot clean --branches` removes them.\n');
    return;
  }
  for (const point of spent)
    process.stdout.write(
      `${point.branch} ${(await repository.removeBranch(point)) ? 'is removed' : 'is checked out, and stays'}.\n`,
    );
}

function refuseWhileRunning(): never {
  throw new PilotError(
    'Another pilot is working in these sandboxes.',
    'Run `pilot pause`, and clean when it has ended.',
  );
}

async function cleanRuntime(cleaning: Cleaning, config: Config): Promise<Cleaned> {
  const { runtime } = config.sandbox;
  if (runtime === 'host' || !needsRuntime(config, Object.values(config.roles))) return { sandboxes: 0, snapshots: 0 };
  if (runtime === 'docker') return cleanEngine(cleaning);
  return (await import('../../sandbox/kubernetes/clean.js')).cleanCluster(cleaning, config.kubernetes);
}
