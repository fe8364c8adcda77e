import type { Event } from '../../core/format/events.js';
import type { Inputs, Stop } from '../../core/format/records.js';
import { decide } from '../../core/policy/decide.js';
import { messagesOf } from '../../core/policy/flags.js';
import { isAboutEdits } from '../../core/policy/replies.js';
import { isStarted, knownTasks, openStop } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { openFeedback } from '../../core/state/versions.js';
import type { Hub } from '../../git/hub.js';
import type { Inbox } from '../../store/inbox.js';
import type { Journal } from '../../store/journal.js';
import { PilotError } from '../../support/errors.js';
import type { Machine } from '../context.js';
import { workingRoles } from '../roles.js';
import { openHub, recorder, takeReplies } from '../session.js';
import { writePhase } from '../steps/feedback.js';
import { restack } from '../steps/restack.js';
import { catchUpTicks } from '../steps/ticks.js';
import { warnAbout, withTickPlace } from './begin.js';
import { changesIn } from './edits.js';
import { approvedConfig, type LiveInputs, readInputs } from './inputs.js';
import { modeFor } from './mode.js';
import type { OpenRun, RunRequest } from './request.js';
import { gatherResources } from './resources.js';
import { savedMessages, savedVerdict } from './saved-replies.js';

/** Opens a run that has a journal, and takes what the person has said and changed since. */
export async function reopen(request: RunRequest, journal: Journal, inbox: Inbox, machine: Machine): Promise<OpenRun> {
  const { repository, observer } = machine;
  const { planPath } = request;
  takeReplies(inbox, journal, machine);
  const { project, inputs } = journal.state;
  const script = request.script ?? journal.state.script;
  const record = recorder(journal, machine);
  (await writePhase(repository.root, { ...journal.state, planPath })).forEach(record);
  const live = await readInputs(
    repository.root,
    planPath,
    request.configPath ?? inputs.configPath,
    knownTasks(journal.state),
  );
  const hub = await openHub(project, machine, live.config);
  record({ type: 'run_resumed', planPath, script, mode: modeFor(request.mode, live.config, script, observer) });

  await hear(request, live, { journal, inbox, hub }, machine);

  const { base } = journal.state;
  const hasWork = decide(journal.state).length > 0;
  if (hasWork && (await hub.resolve(`${base.commit}^{commit}`)) === null) {
    throw new PilotError(
      `The hub at ${hub.git.dir} no longer holds this run's work.`,
      'Set XDG_DATA_HOME as it was for the first run, or start over with -restart.',
    );
  }
  if (hasWork) await refreshHub(journal.state, hub, machine);
  const config = approvedConfig(journal.state);
  const roles = workingRoles(config, openFeedback(journal.state) !== undefined);
  return { journal, hub, config, resources: hasWork ? await gatherResources(config, script, machine, roles) : null };
}

/** Puts the flags and the person's files through the inbox. Edits without `-approve` stop the run, and leave the files unread. */
async function hear(
  request: RunRequest,
  live: LiveInputs,
  { journal, inbox, hub }: { journal: Journal; inbox: Inbox; hub: Hub },
  machine: Machine,
): Promise<void> {
  const { repository, observer } = machine;
  const record = recorder(journal, machine);
  const before = journal.state;
  const changes = changesIn(before, live.snapshot);
  const goesOn = request.approve || changes.length === 0;
  if (goesOn) (await followBase(journal, live, hub, machine)).forEach(record);
  const touchPlan = changes.some(({ reason }) => reason === 'plan_changed');
  const { base } = journal.state;
  const inputs: Inputs =
    touchPlan || !before.tasks.some(isStarted)
      ? await withTickPlace(live, hub, base.commit, base.planPath)
      : { ...live.snapshot, ticks: before.inputs.ticks };
  const edits = changes.length === 0 ? null : { inputs, touchPlan };
  const saved = goesOn ? await savedMessages(repository, journal.state, inputs, edits !== null) : [];
  takeReplies(inbox, journal, machine, messagesOf(request, saved, edits, journal.state));
  editStops(request.approve ? [] : changes, journal.state).forEach(record);
  if (!goesOn) return;

  for (const { evidence } of changes) observer.tell(`Approved in ${evidence.join('\n')}`);
  if (edits !== null) await warnAbout(live, request.planPath, machine);
  if (journal.state.restackRequests.length > 0)
    await restack({}, { ...machine, hub, config: live.config, record, state: () => journal.state });
  await catchUpTicks(repository.root, journal.state);
  takeReplies(
    inbox,
    journal,
    machine,
    await savedVerdict(repository.root, approvedConfig(before), before, journal.state),
  );
}

/** Edits that wait take the place of any other stop of the whole run, which comes back later. Undone, they end their stop. */
function editStops(waiting: readonly Stop[], state: RunState): Event[] {
  const [first] = waiting;
  const earlier = openStop(state, null);
  const isOver = earlier !== undefined && (first !== undefined || isAboutEdits(earlier));
  const cleared: Event[] = isOver ? [{ type: 'stop_cleared', task: null, approved: false }] : [];
  if (first === undefined) return cleared;
  return [...cleared, { type: 'stopped', stop: { ...first, evidence: waiting.flatMap(({ evidence }) => evidence) } }];
}

/** The person may have fetched a submodule, or changed their ignore patterns, since the last run. */
async function refreshHub({ base, tasks }: RunState, hub: Hub, { repository }: Machine): Promise<void> {
  await repository.fillHub(hub, base.commit);
  for (const { work } of tasks)
    if (work?.pin && work.finishedAt === null) await repository.sendLinked(hub, work.pin.commit);
}

/** Until an agent has worked the base may still move, so that the person can mend a broken one and run again. */
async function followBase({ state }: Journal, { config }: LiveInputs, hub: Hub, machine: Machine): Promise<Event[]> {
  const { base } = state;
  if (state.tasks.some(isStarted) || base.source === 'HEAD') return [];
  const source = config.baseBranch ?? base.source;
  const commit = await machine.repository.sendToHub(hub, source, `refs/heads/${base.branch}`, config.hub.upstream);
  return commit === base.commit ? [] : [{ type: 'base_moved', commit }];
}
