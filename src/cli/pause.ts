import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Repository } from '../hub/repository.js';
import { isLocked } from '../state/lock.js';
import { PAUSE_FILE } from '../state/places.js';
import { oneLine } from '../support/text.js';
import { findRun } from './locate.js';

export async function pause(plan: string | undefined): Promise<number> {
  const { root } = await Repository.around(process.cwd(), process.env);
  const { dir, state } = findRun(root, plan);
  const isRunning = await isLocked(dir);
  if (isRunning) await writeFile(join(dir, PAUSE_FILE), '');
  const news = isRunning
    ? 'will pause when its current step ends. `pilot run` goes on from there.'
    : 'is not running, so there is nothing to pause.';
  process.stdout.write(`${oneLine(state.planPath)} ${news}\n`);
  return 0;
}
