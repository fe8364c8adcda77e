import type { Config } from '../../config/config.js';
import { CONFIG_FILE, projectOf } from '../../config/read.js';
import type { Event } from '../../core/format/events.js';
import type { Mode } from '../../core/format/records.js';
import { decide } from '../../core/policy/decide.js';
import { isStarted, knownTasks } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { openFeedback } from '../../core/state/versions.js';
import type { Hub } from '../../git/hub.js';
import { Journal } from '../../store/journal.js';
import { RUNS_DIR } from '../../store/places.js';
import { describeProblem, PilotError } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import { applyRestack } from '../rearrange.js';
import { openHub, recorder } from '../session.js';
import { writePhase } from '../steps/feedback.js';
import { catchUpTicks } from '../steps/ticks.js';
import { repliedNotes, requestedRedosAndDrops, takeVerdict } from './answers.js';
import { archive, firstEvent, withTickPlace } from './begin.js';
import { approvedConfig, type LiveInputs, readInputs } from './inputs.js';
import { modeFor } from './mode.js';
import { untickedIn } from './plan-edits.js';
import { gatherResources, type Machine, type RunResources, workingRoles } from './resources.js';
import { changesIn, type ReplyFlags, resumeEvents, unknownFinding } from './resume.js';

/** Paths are relative to the repository. A null one is remembered from the last run. */
export interface RunRequest extends ReplyFlags {
  planPath: string;
  configPath: string | null;
  script: string | null;
  restart: boolean;
  mode: Mode;
  /** No step starts after this time, in milliseconds since the epoch. */
  deadline: number | null;
}

export interface OpenRun {
  journal: Journal;
  hub: Hub;
  config: Config;
  /** Null when there is nothing to do, which then needs no engine and no key. */
  resources: RunResources | null;
}

export async function begin(
  request: RunRequest,
  earlier: RunState | null,
  path: string,
  machine: Machine,
): Promise<OpenRun> {
  const { repository, observer, clock } = machine;
  const { planPath, script, restart, note } = request;
  if (request.allow[0] !== undefined) throw unknownFinding(request.allow[0], []);
  const configPath = request.configPath ?? earlier?.inputs.configPath ?? CONFIG_FILE;
  let live = await readInputs(repository.root, planPath, configPath);
  const { config } = live;
  await warnAbout(live, planPath, machine);
  // Before anything is recorded, so that mending the config takes no approval.
  const resources = await gatherResources(config, script, machine);
  if (earlier !== null) {
    await archive(repository.root, planPath, earlier);
    if (earlier.script !== null && earlier.phases.length > 0)
      machine.observer.warn(
        `The rehearsal added feedback phases to ${planPath}, which would now run too. Delete those that you do not want.`,
      );
    await resources.runtime?.discard(earlier.project, earlier.name);
    live = await readInputs(repository.root, planPath, configPath);
  }
  const project = projectOf(config, repository.root);
  const hub = await openHub(project, machine, config);
  const event = await firstEvent({
    repository,
    hub,
    live,
    project,
    planPath,
    script,
    restart,
    mode: modeFor(request.mode, config, script, observer),
  });
  await repository.makeOwnFolder(RUNS_DIR);
  const journal = Journal.create(path, clock.now, event);
  observer.recorded({ ...event, at: journal.state.startedAt }, journal.state);
  if (note !== null) journal.append({ type: 'note_left', task: null, note });
  return { journal, hub, config, resources };
}

export async function reopen(request: RunRequest, journal: Journal, machine: Machine): Promise<OpenRun> {
  const { repository, observer } = machine;
  const { planPath } = request;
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

  const before = journal.state;
  const changes = changesIn(journal.state, live.snapshot);
  if (request.approve || changes.length === 0) (await followBase(journal, live, hub, machine)).forEach(record);
  const { base } = journal.state;
  const snapshot =
    changes.some(({ reason }) => reason === 'plan_changed') || !before.tasks.some(isStarted)
      ? await withTickPlace(live, hub, base.commit, base.planPath)
      : { ...live.snapshot, ticks: inputs.ticks };
  if (request.approve && changes.length > 0) {
    for (const { evidence } of changes) observer.tell(`Approved in ${evidence.join('\n')}`);
    await warnAbout(live, planPath, machine);
  }
  const events = resumeEvents(journal.state, snapshot, changes, request);
  const goesOn = request.approve || changes.length === 0;
  if (goesOn) (await repliedNotes(repository.root, before)).forEach(record);
  const unticked = request.approve ? untickedIn(before, live.snapshot) : [];
  events.forEach(record);
  if (goesOn) {
    const { dropped, redone } = await requestedRedosAndDrops(repository.root, journal.state);
    const again = unticked.filter((id) => !dropped.includes(id) && !redone.some(({ task }) => task === id));
    const request = { dropped, redone: [...redone, ...again.map((task) => ({ task, note: '' }))] };
    if (request.dropped.length + request.redone.length > 0)
      await applyRestack(request, { journal, hub, config: live.config }, machine);
    await catchUpTicks(repository.root, journal.state);
    (await takeVerdict(repository.root, approvedConfig(before), before, journal.state)).forEach(record);
  }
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

async function warnAbout({ warnings, snapshot }: LiveInputs, planPath: string, machine: Machine): Promise<void> {
  const { repository, observer } = machine;
  for (const warning of warnings) observer.warn(describeProblem(warning));
  const unseen = (await repository.uncommittedPaths()).filter(
    (path) => ![planPath, snapshot.configPath].includes(path),
  );
  if (unseen.length > 0) {
    observer.warn(
      `Agents will not see your uncommitted changes to ${counted(unseen.length, 'file')}, such as ${unseen[0]}.`,
    );
  }
}
