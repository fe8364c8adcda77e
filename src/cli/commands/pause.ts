import { Inbox } from '../../store/inbox.js';
import { isLocked } from '../../support/lock.js';
import { oneLine } from '../../support/text.js';
import { findRun, thisRepository } from '../locate.js';

export async function pause(plan: string | undefined): Promise<number> {
  const { run, state } = await findRun(await thisRepository(), plan);
  const isRunning = await isLocked(run.record);
  if (isRunning) new Inbox(run.record).setPause(true);
  const news = isRunning
    ? 'will pause when its current step ends. `pilot run` goes on from there.'
    : 'is not running, so there is nothing to pause.';
  process.stdout.write(`${oneLine(state.planPath)} ${news}\n`);
  return 0;
}
