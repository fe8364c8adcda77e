import { type Action, taskOf } from '../../core/policy/actions.js';
import { decide } from '../../core/policy/decide.js';
import { isAboutEdits } from '../../core/policy/replies/at-stops.js';
import { openStop, openStops } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { standingReport } from '../../core/state/versions.js';
import { Inbox } from '../../store/inbox.js';
import type { RunFolders } from '../../store/places.js';
import { PilotError } from '../../support/errors.js';
import type { Machine } from '../context.js';
import { withJournal } from '../holding.js';
import { drive } from '../loop/drive.js';
import { approvedConfig } from '../open/inputs.js';
import { gatherResources } from '../open/resources.js';
import { savedVerdict } from '../open/saved-replies.js';
import { refillHub } from '../restore.js';
import { openHub, recorder, takeReplies, withContext } from '../session.js';
import { refreshReport, report } from '../steps/report.js';
import { restack } from '../steps/restack.js';
import type { RestackRequest } from './work-out.js';

export const REARRANGED = 'The stack has changed. Open tasks and the final review are left to the next run.';

/** `sync`, `drop` and `redo`. With `replays`, the tasks that leave the stack go back on it now, and no other work is done. */
export function rearrange(
  run: RunFolders,
  requestOf: (state: RunState) => RestackRequest,
  replays: boolean,
  machine: Machine,
): Promise<RunState> {
  return withJournal(run, machine, async (journal) => {
    if (replays) refuseUnapproved(journal.state);
    const { project, planPath, script } = journal.state;
    const config = approvedConfig(journal.state);
    const hub = await openHub(project, machine, config);
    await refillHub(journal.state, hub, machine);
    const record = recorder(journal, machine);
    const deps = { ...machine, hub, config, run, record, state: (): RunState => journal.state };
    const inbox = new Inbox(run.record);
    takeReplies(inbox, journal, machine);
    const before = journal.state;
    await restack(requestOf(before), deps);

    const isReplaying = (task: string | null): boolean =>
      journal.state.tasks.some(
        ({ plan, work }) =>
          plan.id === task && work !== null && (journal.state.queue.includes(task) || work.finishedAt !== null),
      );
    const isWanted = (action: Action): boolean =>
      isReplaying(taskOf(action)) ||
      (journal.state.queue.length > 0 && (action.kind === 'gate_base' || action.kind === 'stop'));
    if (replays) {
      inbox.setPause(null);
      record({ type: 'run_resumed', planPath, script, mode: { jobs: 1, keepGoing: false } });
      for (const { task, reason } of openStops(journal.state)) {
        if (isReplaying(task) || reason === 'base_broken') record({ type: 'stop_cleared', task, approved: false });
      }
    }
    if (replays && decide(journal.state).some(isWanted)) {
      const resources = await gatherResources(config, script, machine);
      await withContext({ journal, hub, config, resources, deadline: null }, machine, (context) =>
        drive(context, isWanted),
      );
    }
    if (standingReport(journal.state) === undefined) {
      takeReplies(inbox, journal, machine, await savedVerdict(machine.repository.root, config, before, journal.state));
    }
    if (decide(journal.state)[0]?.kind === 'report') (await report(deps)).forEach(record);
    if (decide(journal.state).length > 0) record({ type: 'paused', reason: REARRANGED });
    await refreshReport({ journal, hub, config }, machine);
    return journal.state;
  });
}

/** Nothing is replayed while edits wait for approval, so the change would be left half made. */
function refuseUnapproved(state: RunState): void {
  const stop = openStop(state, null);
  if (stop === undefined || !isAboutEdits(stop)) return;
  throw new PilotError(
    `A change to the ${stop.reason === 'plan_changed' ? 'plan' : 'config'} waits for you, so the stack is left as it is.`,
    'Accept it with `pilot run -approve`, or undo it and `pilot run`. Then give this command again.',
  );
}
