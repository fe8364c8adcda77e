import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { CONFIG_FILE, projectOf } from '../../config/read.js';
import { JOURNAL_FORMAT, type RunStarted } from '../../core/format/events.js';
import type { Inputs, Mode } from '../../core/format/records.js';
import { unknownFinding, unknownStop } from '../../core/policy/flags.js';
import type { RunState } from '../../core/state/state.js';
import type { Hub } from '../../git/hub.js';
import type { Repository } from '../../git/repository.js';
import { Inbox } from '../../store/inbox.js';
import { Journal } from '../../store/journal.js';
import { ARCHIVE_DIR, planNameOf, RUNS_DIR, runDir } from '../../store/places.js';
import { describeProblem, PilotError } from '../../support/errors.js';
import { counted, shellWord } from '../../support/text.js';
import { openHub, takeReplies } from '../session.js';
import { tickInPlace, ticksInPlace } from '../steps/ticks.js';
import { type LiveInputs, readInputs } from './inputs.js';
import { modeFor } from './mode.js';
import type { OpenRun, RunRequest } from './request.js';
import { gatherResources, type Machine } from './resources.js';

interface Beginning {
  repository: Repository;
  hub: Hub;
  live: LiveInputs;
  project: string;
  planPath: string;
  script: string | null;
  restart: boolean;
  mode: Mode;
}

/** Starts a plan's first run, or with `earlier` starts it again. `path` is the run's folder. */
export async function begin(
  request: RunRequest,
  earlier: RunState | null,
  path: string,
  machine: Machine,
): Promise<OpenRun> {
  const { repository, observer, clock } = machine;
  const { planPath, script, restart, note } = request;
  if (request.allow[0] !== undefined) throw unknownFinding(request.allow[0], []);
  if (request.stop !== null) throw unknownStop(request.stop);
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
  if (note !== null) takeReplies(new Inbox(path), journal, machine, [{ kind: 'note', stop: null, text: note }]);
  return { journal, hub, config, resources };
}

/** Names the run and pins its base in the hub. */
async function firstEvent(beginning: Beginning): Promise<RunStarted> {
  const { repository, hub, live, project, planPath, script } = beginning;
  const name = await freeName(beginning);
  const source = live.config.baseBranch ?? (await repository.currentBranch());
  const branch = `${name}-base`;
  const commit = await repository.sendToHub(hub, source, `refs/heads/${branch}`, live.config.hub.upstream);
  const inputs = await withTickPlace(live, hub, commit, planPath);
  return {
    type: 'run_started',
    format: JOURNAL_FORMAT,
    name,
    project,
    planPath,
    script,
    base: { branch, commit, source },
    inputs,
    mode: beginning.mode,
  };
}

/** A plan that the base holds as it is gets its ticks in the tasks' commits, so that the person's copy stays clean. */
export async function withTickPlace(
  { snapshot }: LiveInputs,
  hub: Hub,
  base: string,
  planPath: string,
): Promise<Inputs> {
  const committed = planPath.startsWith('../') ? null : await hub.read(base, planPath);
  const isSame = committed?.toString().replaceAll('\r\n', '\n') === snapshot.planText.replaceAll('\r\n', '\n');
  return { ...snapshot, ticks: isSame ? 'in_commits' : 'in_place' };
}

/** For `-restart`. The branches stay. Scripted ticks go, since they stand for no real work. */
async function archive(root: string, planPath: string, state: RunState): Promise<void> {
  if (state.script !== null && ticksInPlace(state)) await tickInPlace(root, { ...state, planPath }, state.stack, false);
  await mkdir(join(root, ARCHIVE_DIR), { recursive: true });
  await rename(join(root, runDir(planNameOf(planPath))), join(root, ARCHIVE_DIR, state.name));
}

async function freeName({ repository, live, planPath, restart }: Beginning): Promise<string> {
  const stem = planNameOf(planPath);
  const branches = await repository.branches();
  const suffixes = ['base', ...live.snapshot.tasks.filter(({ done }) => !done).map(({ id }) => id)];
  for (let generation = 1; ; generation++) {
    const name = generation === 1 ? stem : `${stem}.${generation}`;
    if (existsSync(join(repository.root, ARCHIVE_DIR, name))) continue;
    const taken = suffixes.map((suffix) => `${name}-${suffix}`).find((branch) => branches.has(branch));
    if (taken === undefined) return name;
    if (!restart) {
      throw new PilotError(
        `This plan needs the branch name ${taken}, which your repository already has.`,
        `Rename that branch, or run \`pilot run ${shellWord(planPath)} -restart\` to use other names.`,
      );
    }
  }
}

export async function warnAbout({ warnings, snapshot }: LiveInputs, planPath: string, machine: Machine): Promise<void> {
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
