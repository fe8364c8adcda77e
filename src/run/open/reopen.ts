import { decide } from '../../core/policy/decide.js';
import { needsPerson } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { openFeedback } from '../../core/state/versions.js';
import type { Hub } from '../../git/hub.js';
import { Inbox } from '../../store/inbox.js';
import type { Journal } from '../../store/journal.js';
import type { Machine } from '../context.js';
import { refillHub } from '../restore.js';
import { workingRoles } from '../roles.js';
import { openHub, recorder, takeReplies } from '../session.js';
import { writePhase } from '../steps/feedback.js';
import { hear } from './hear.js';
import { approvedConfig, readInputs } from './inputs.js';
import { modeFor } from './mode.js';
import type { OpenRun, RunRequest } from './request.js';
import { gatherResources } from './resources.js';

/** Opens a run that has a journal, and takes what the person has said and changed since. */
export async function reopen(request: RunRequest, journal: Journal, machine: Machine): Promise<OpenRun> {
  const { repository, observer } = machine;
  const { planPath, isPickedUp } = request;
  const inbox = new Inbox(journal.run.record);
  takeReplies(inbox, journal, machine);
  const { project, inputs } = journal.state;
  const script = request.script ?? journal.state.script;
  const record = recorder(journal, machine);
  (await writePhase(repository.root, { ...journal.state, planPath })).forEach(record);
  const configPath = request.configPath ?? inputs.configPath;
  const live = isPickedUp ? null : await readInputs(repository.root, planPath, configPath, journal.state);
  const newest = live?.config ?? approvedConfig(journal.state);
  const hub = await openHub(project, machine, newest);
  if (journal.state.planPath !== planPath)
    observer.tell(`${planPath} is the plan that was run as ${journal.state.planPath}, so that run goes on.`);
  record({ type: 'run_resumed', planPath, script, mode: modeFor(request.mode, newest, script, observer) });

  if (live !== null) await hear(request, live, { journal, inbox, hub }, machine);
  return readyForWork(journal, hub, machine);
}

/** A run that will wait for the person gets ready too, so that what is missing shows before they leave. */
export async function readyForWork(journal: Journal, hub: Hub, machine: Machine): Promise<OpenRun> {
  const { script, mode } = journal.state;
  const hasWork = decide(journal.state).length > 0 || (mode.waits === true && needsPerson(journal.state).length > 0);
  if (hasWork) await refillHub(journal.state, hub, machine);
  if (hasWork) await refreshHub(journal.state, hub, machine);
  const config = approvedConfig(journal.state);
  const roles = workingRoles(config, openFeedback(journal.state) !== undefined);
  return { journal, hub, config, resources: hasWork ? await gatherResources(config, script, machine, roles) : null };
}

/** The person may have fetched a submodule, or changed their ignore patterns, since the last run. */
async function refreshHub({ base, tasks }: RunState, hub: Hub, { repository }: Machine): Promise<void> {
  await repository.fillHub(hub, base.commit);
  for (const { work } of tasks)
    if (work?.pin && work.finishedAt === null) await repository.sendLinked(hub, work.pin.commit);
}
