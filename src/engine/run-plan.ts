import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../config/config.js';
import { CONFIG_FILE, projectOf } from '../config/read.js';
import type { Hub } from '../hub/hub.js';
import type { Event } from '../state/events.js';
import { Journal } from '../state/journal.js';
import { PAUSE_FILE, planNameOf, RUNS_DIR, runDir } from '../state/places.js';
import { isStarted, knownTasks } from '../state/queries.js';
import type { RunState } from '../state/state.js';
import { openFeedback } from '../state/versions.js';
import { describeProblem, PilotError } from '../support/errors.js';
import { counted, shellWord } from '../support/text.js';
import { repliedNotes, takeVerdict } from './answers.js';
import { archive, firstEvent, withTickPlace } from './begin.js';
import { decide } from './decide.js';
import { type Equipment, equip, type Machine } from './equipment.js';
import { approvedConfig, type LiveInputs, readInputs } from './inputs.js';
import { runLoop } from './loop.js';
import { phaseOf } from './phase.js';
import { changesIn, type Reply, resumeEvents, unknownFinding } from './resume.js';
import { holdingRun, openHub, recorder, withContext } from './session.js';
import { writePhase } from './steps/feedback.js';
import { reportOn } from './steps/report.js';

/** Paths are relative to the repository. A null one is remembered from the last run. */
export interface RunRequest extends Reply {
  planPath: string;
  configPath: string | null;
  script: string | null;
  restart: boolean;
  /** No step starts after this time, in milliseconds since the epoch. */
  deadline: number | null;
}

interface OpenRun {
  journal: Journal;
  hub: Hub;
  config: Config;
  /** Null when there is nothing to do, which then needs no engine and no key. */
  equipment: Equipment | null;
}

/** Takes a plan as far as it can go, and returns where it stands. */
export function runPlan(request: RunRequest, machine: Machine): Promise<RunState> {
  const dir = runDir(planNameOf(request.planPath));
  const path = join(machine.repository.root, dir);
  return holdingRun(dir, machine, async () => {
    await rm(join(path, PAUSE_FILE), { force: true });
    const opened = Journal.open(path, machine.clock.now);
    if (opened !== null) checkSameRun(opened.state, request, machine.repository.root);
    const run =
      opened === null || request.restart
        ? await begin(request, opened?.state ?? null, path, machine)
        : await resume(request, opened, machine);
    await drive(run, dir, request.deadline, machine);
    const { state } = run.journal;
    const phase = phaseOf(state, false, machine.clock.now());
    if (phase !== 'awaiting_check')
      (await reportOn(state, phase, { ...machine, ...run })).forEach(recorder(run.journal, machine));
    await run.journal.writeSnapshots();
    return run.journal.state;
  });
}

function checkSameRun({ planPath, script }: RunState, request: RunRequest, root: string): void {
  if (planPath !== request.planPath && existsSync(join(root, planPath))) {
    throw new PilotError(
      `${request.planPath} would get the same name and branches as ${planPath}, which has been run.`,
      'Rename one of the two files.',
    );
  }
  if (script === null && request.script !== null && !request.restart) {
    throw new PilotError(
      `${planPath} has been run with a real model, and a scripted run cannot share its state.`,
      `Run \`pilot run ${shellWord(request.planPath)} -restart --script ${shellWord(request.script)}\`.`,
    );
  }
}

async function begin(request: RunRequest, earlier: RunState | null, path: string, machine: Machine): Promise<OpenRun> {
  const { repository, observer, clock } = machine;
  const { planPath, script, restart, note } = request;
  if (request.allow[0] !== undefined) throw unknownFinding(request.allow[0], []);
  const configPath = request.configPath ?? earlier?.inputs.configPath ?? CONFIG_FILE;
  let live = await readInputs(repository.root, planPath, configPath);
  const { config } = live;
  await warnAbout(live, planPath, machine);
  // Before anything is recorded, so that mending the config takes no approval.
  const equipment = await equip(config, script, false, machine);
  if (earlier !== null) {
    await archive(repository.root, planPath, earlier);
    await equipment.runtime?.discard(earlier.project, earlier.name);
    live = await readInputs(repository.root, planPath, configPath);
  }
  const project = projectOf(config, repository.root);
  const hub = await openHub(project, machine);
  const event = await firstEvent({ repository, hub, live, project, planPath, script, restart });
  await repository.makeOwnFolder(RUNS_DIR);
  const journal = Journal.create(path, clock.now, event);
  observer.recorded({ ...event, at: journal.state.startedAt }, journal.state);
  if (note !== null) journal.append({ type: 'note_left', task: null, note });
  return { journal, hub, config, equipment };
}

async function resume(request: RunRequest, journal: Journal, machine: Machine): Promise<OpenRun> {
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
  const hub = await openHub(project, machine);
  record({ type: 'run_resumed', planPath, script });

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
  events.forEach(record);
  if (goesOn) (await takeVerdict(repository.root, approvedConfig(before), before, journal.state)).forEach(record);
  const hasWork = decide(journal.state).length > 0;
  if (hasWork && (await hub.resolve(`${base.commit}^{commit}`)) === null) {
    throw new PilotError(
      `The hub at ${hub.git.dir} no longer holds this run's work.`,
      'Set XDG_DATA_HOME as it was for the first run, or start over with -restart.',
    );
  }
  const config = approvedConfig(journal.state);
  const needsDesigner = openFeedback(journal.state) !== undefined;
  return { journal, hub, config, equipment: hasWork ? await equip(config, script, needsDesigner, machine) : null };
}

/** Until an agent has worked the base may still move, so that the person can mend a broken one and run again. */
async function followBase({ state }: Journal, { config }: LiveInputs, hub: Hub, machine: Machine): Promise<Event[]> {
  const { base } = state;
  if (state.tasks.some(isStarted) || base.source === 'HEAD') return [];
  const source = config.baseBranch ?? base.source;
  const commit = await machine.repository.sendToHub(hub, source, `refs/heads/${base.branch}`, config.hub.upstream);
  return commit === base.commit ? [] : [{ type: 'base_moved', commit }];
}

async function drive(
  { journal, hub, config, equipment }: OpenRun,
  dir: string,
  deadline: number | null,
  machine: Machine,
): Promise<void> {
  await journal.writeSnapshots();
  if (equipment === null) return;
  const { project, name } = journal.state;
  await Promise.all([hub.sweep(), equipment.runtime?.sweep(project, name)]);
  await withContext({ journal, hub, config, equipment, dir, deadline }, machine, runLoop).finally(() =>
    journal.writeSnapshots(),
  );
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
