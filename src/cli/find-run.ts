import { readState } from '../store/journal.js';
import { type Checkout, runsIn } from '../store/places.js';
import { type FoundRun, findRunOf } from '../store/runs.js';
import { PilotError } from '../support/errors.js';
import { shellWord } from '../support/text.js';
import { inRepository } from './paths.js';

/** The run of the named plan, or else the one that moved last. */
export async function findRun(checkout: Checkout, plan: string | undefined): Promise<FoundRun> {
  const found = plan === undefined ? latestRun(checkout) : await findRunOf(checkout, inRepository(checkout.root, plan));
  if (found !== null) return found;
  throw plan === undefined
    ? new PilotError('No plan has been run in this repository yet.', 'Name one: `pilot run plan.md`.')
    : new PilotError(`${plan} has not been run yet.`, `Start it with \`pilot run ${shellWord(plan)}\`.`);
}

export function latestRun(checkout: Checkout): FoundRun | null {
  const [run] = runsIn(checkout);
  const state = run && readState(run);
  return run && state ? { run, state } : null;
}
