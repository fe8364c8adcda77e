import type { Config } from '../config/config.js';
import { CONFIG_FILE } from '../config/file.js';
import { messagesOf, unknownFinding, unknownStop } from '../core/policy/replies/flags.js';
import type { RunState } from '../core/state/state.js';
import { findRunOf } from '../store/runs.js';
import type { Machine } from './context.js';
import { holdingRun } from './holding.js';
import { changesIn } from './open/edits.js';
import { readInputs } from './open/inputs.js';
import { foldersFor } from './open/open.js';
import type { RunRequest } from './open/request.js';
import { gatherResources } from './open/resources.js';

/**
 * The quick checks of a plan that starts later, while the person is still there: its files, its flags, keys, sign-ins and the
 * engine. It records nothing. Gives the run that it will go on with, if there is one.
 */
export async function preflight(
  request: RunRequest,
  machine: Machine,
): Promise<{ state: RunState | null; config: Config }> {
  const { repository, observer } = machine;
  const { planPath, restart, allow, stop } = request;
  return holdingRun(await foldersFor(request, repository), async () => {
    const earlier = (await findRunOf(repository, planPath))?.state;
    const state = restart ? undefined : earlier;
    const configPath = request.configPath ?? earlier?.inputs.configPath ?? CONFIG_FILE;
    const { config, snapshot } = await readInputs(repository.root, planPath, configPath, state);
    if (state !== undefined) messagesOf(request, [], null, state);
    else if (allow[0] !== undefined) throw unknownFinding(allow[0], []);
    else if (stop !== null) throw unknownStop(stop);
    if (state !== undefined && !request.approve && changesIn(state, snapshot).length > 0)
      observer.warn(
        `${planPath} or its config has changed since its last run, so it will stop for that. Add -approve to accept it.`,
      );
    await gatherResources(config, request.script ?? state?.script ?? null, machine);
    return { state: state ?? null, config };
  });
}
