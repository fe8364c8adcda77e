import { needsPerson } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import type { Landing } from '../../git/merge.js';
import type { Repository } from '../../git/repository.js';
import { landingsOf, type Published, publishedOf, retarget } from '../../publish/requests.js';
import { REARRANGED, rearrange } from '../../run/restack/rearrange.js';
import type { RestackRequest } from '../../run/restack/work-out.js';
import { wasPublished } from '../../store/published.js';
import type { FoundRun } from '../../store/runs.js';
import { swallow } from '../../support/debug.js';
import { PilotError } from '../../support/errors.js';
import { thisMachine } from '../machine.js';
import { withProgress } from '../views/progress.js';
import { say } from '../views/say.js';
import { type Connection, connectRun } from './connection.js';

/** `sync`, with what the forge knows if the stack is on one. `more` is done in the same go. */
export async function follow(repository: Repository, found: FoundRun, more: RestackRequest = {}): Promise<RunState> {
  const forge = await askIfPublished(repository, found);
  const request = { ...more, followBase: true, landed: forge?.landed };
  const state = await withProgress((progress) =>
    rearrange(found.run, () => request, true, thisMachine(repository, progress)),
  );
  for (const { url } of forge ? await retarget(state, forge.published, forge.forge) : [])
    say(`${url} now goes into ${state.base.source}.`);
  return state;
}

export function hasStopped(state: RunState): boolean {
  return needsPerson(state).length > 0 || (state.pause ?? REARRANGED) !== REARRANGED;
}

interface ForgeFacts extends Pick<Connection, 'forge'> {
  published: Map<string, Published>;
  landed: Map<string, Landing>;
}

/** git alone can tell most of it, so a forge that cannot be asked holds nothing up. */
async function askIfPublished(repository: Repository, { run, state }: FoundRun): Promise<ForgeFacts | undefined> {
  if (!wasPublished(run)) return undefined;
  const connection = await connectRun(repository, state).catch(swallow);
  try {
    if (connection === undefined) return undefined;
    const published = await publishedOf(state, connection.forge);
    return { forge: connection.forge, published, landed: await landingsOf(state, published, connection) };
  } catch (error) {
    if (!(error instanceof PilotError)) throw error;
    say(`Warning: The forge is not asked which requests are merged. ${error.message}`);
    return undefined;
  }
}
