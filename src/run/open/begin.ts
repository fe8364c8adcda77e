import { CONFIG_FILE } from '../../config/file.js';
import { projectOf } from '../../config/read.js';
import { JOURNAL_FORMAT, type RunStarted } from '../../core/format/events.js';
import type { Inputs } from '../../core/format/records.js';
import { unknownFinding, unknownStop } from '../../core/policy/replies/flags.js';
import { stackOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import type { Hub } from '../../git/hub.js';
import type { Repository } from '../../git/repository.js';
import { Inbox } from '../../store/inbox.js';
import { Journal } from '../../store/journal.js';
import type { RunFolders } from '../../store/places.js';
import { ARCHIVE, foldersOf, journalsOf, planNameOf } from '../../store/places.js';
import { archiveRun } from '../../store/runs.js';
import { describeProblem, PilotError } from '../../support/errors.js';
import { counted, oneLine, shellWord } from '../../support/text.js';
import type { Machine } from '../context.js';
import { openHub, takeReplies } from '../session.js';
import { tickInPlace, ticksInPlace } from '../steps/ticks.js';
import { claimName } from './claim.js';
import { type LiveInputs, readInputs } from './inputs.js';
import { modeFor } from './mode.js';
import type { OpenRun, RunRequest } from './request.js';
import { gatherResources } from './resources.js';

/** Starts a run. It takes the place of `earlier`: one that is restarted, or one of another plan that had this file. */
export async function begin(
  request: RunRequest,
  earlier: RunState | null,
  run: RunFolders,
  machine: Machine,
): Promise<OpenRun> {
  const { repository, observer, clock, dataDir } = machine;
  const { planPath, note, restart } = request;
  // A rehearsal does not turn into a real night unasked.
  const script = request.script ?? (restart ? null : (earlier?.script ?? null));
  if (request.allow[0] !== undefined) throw unknownFinding(request.allow[0], []);
  if (request.stop !== null) throw unknownStop(request.stop);
  const configPath = request.configPath ?? earlier?.inputs.configPath ?? CONFIG_FILE;
  let live = await readInputs(repository.root, planPath, configPath);
  const { config } = live;
  await warnAbout(live, planPath, machine);
  // Before anything is recorded, so that mending the config takes no approval.
  const resources = await gatherResources(config, script, machine);
  const project = projectOf(config, repository.root);
  const hub = await openHub(project, machine, config);
  const claim = async (name: string): Promise<boolean> =>
    name !== earlier?.name && (await claimName(dataDir, { project, name }, run)) === null;
  const mayRename = restart || earlier !== null || run.name !== planNameOf(planPath);
  const name = await freeName({ planPath, mayRename }, live, repository, claim);
  const { stackedOn: below } = request;
  const source = below?.branch ?? config.baseBranch ?? (await repository.currentBranch());
  const branch = `${config.branchPrefix}${name}-base`;
  const commit = await repository.sendToHub(hub, source, `refs/heads/${branch}`, below ? null : config.hub.upstream);
  // Only now, when nothing can refuse the new run any more.
  if (earlier !== null) {
    const isOwn = (await claimName(dataDir, earlier, run)) === null;
    if (restart) await takeBackRehearsal({ ...earlier, planPath }, machine);
    else observer.tell(describeNewPlan(earlier, name));
    archiveRun(run, earlier.name, !restart);
    if (isOwn) await resources.runtime?.discard(earlier.project, earlier.name);
    live = await readInputs(repository.root, planPath, configPath);
  }
  const event: RunStarted = {
    type: 'run_started',
    format: JOURNAL_FORMAT,
    name,
    project,
    planPath,
    script,
    base: { branch, commit, source, stackedOn: below && { plan: below.plan, source: below.source } },
    inputs: await withTickPlace(live, hub, commit, planPath),
    mode: modeFor(request.mode, config, script, observer),
  };
  const journal = Journal.create(run, clock.now, event);
  observer.recorded({ ...event, at: journal.state.startedAt }, journal.state);
  if (note !== null) takeReplies(new Inbox(run.record), journal, machine, [{ kind: 'note', stop: null, text: note }]);
  return { journal, hub, config, resources };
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

/** Scripted ticks go, since they stand for no real work. */
async function takeBackRehearsal(state: RunState, { repository, observer }: Machine): Promise<void> {
  if (state.script === null) return;
  if (ticksInPlace(state)) await tickInPlace(repository, state, state.stack, false);
  if (state.phases.length > 0)
    observer.warn(
      `The rehearsal added feedback phases to ${state.planPath}, which would now run too. Delete those that you do not want.`,
    );
}

function describeNewPlan(earlier: RunState, name: string): string {
  const top = stackOf(earlier).at(-1)?.work.branch;
  const left =
    top === undefined ? '' : ` The last plan's work stays on ${top}: this run has it only if you have merged it.`;
  return `${earlier.planPath} holds a new plan, so this is a new run, named ${name}.${left}`;
}

async function freeName(
  { planPath, mayRename }: { planPath: string; mayRename: boolean },
  live: LiveInputs,
  repository: Repository,
  claim: (name: string) => Promise<boolean>,
): Promise<string> {
  const stem = planNameOf(planPath);
  const branches = await repository.branches();
  const { branchPrefix } = live.config;
  // git keeps branches as files, and a name cannot be a folder too.
  const blocker = [...branches.keys()].find((branch) => branchPrefix.startsWith(`${branch}/`));
  if (blocker !== undefined)
    throw new PilotError(
      `git allows no branch that starts with ${branchPrefix} beside your branch ${blocker}.`,
      'Choose another branch_prefix, or rename that branch.',
    );
  const suffixes = ['base', ...live.snapshot.tasks.filter(({ done }) => mayRename || !done).map(({ id }) => id)];
  for (let generation = 1; ; generation++) {
    const name = generation === 1 ? stem : `${stem}.${generation}`;
    if (journalsOf(foldersOf(repository, `${ARCHIVE}/${name}`)).length > 0) continue;
    const taken = suffixes.map((suffix) => `${branchPrefix}${name}-${suffix}`).find((branch) => branches.has(branch));
    if (taken === undefined && (await claim(name))) return name;
    if (taken !== undefined && !mayRename) {
      throw new PilotError(
        `This plan needs the branch name ${taken}, which your repository already has.`,
        `Rename that branch, or run \`pilot run ${shellWord(planPath)} -restart\` to use other names.`,
      );
    }
  }
}

export async function warnAbout(
  { warnings, leftOut, snapshot }: LiveInputs,
  planPath: string,
  machine: Machine,
): Promise<void> {
  const { repository, observer } = machine;
  for (const warning of warnings) observer.warn(describeProblem(warning));
  for (const { line, title, reason } of leftOut)
    observer.tell(`${planPath}:${line}: "${oneLine(title, 80)}" is ${reason}, and is not run.`);
  const unseen = (await repository.uncommittedPaths()).filter(
    (path) => ![planPath, snapshot.configPath].includes(path),
  );
  if (unseen.length > 0) {
    observer.warn(
      `Agents will not see your uncommitted changes to ${counted(unseen.length, 'file')}, such as ${unseen[0]}.`,
    );
  }
}
