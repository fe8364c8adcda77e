import { Repository } from '../hub/repository.js';
import { isLocked } from '../state/lock.js';
import { findRun } from './locate.js';
import { describeStatus, statusOf } from './views/status.js';

export async function status(plan: string | undefined, { json }: { json?: boolean }): Promise<number> {
  const { root } = await Repository.around(process.cwd());
  const { dir, state } = findRun(root, plan);
  const isRunning = await isLocked(dir);
  const text = json
    ? JSON.stringify(statusOf(state, root, isRunning), null, 2)
    : describeStatus(state, root, isRunning);
  process.stdout.write(`${text}\n`);
  return 0;
}
