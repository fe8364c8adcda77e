import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { JOURNAL_FORMAT, type RunStarted } from '../../core/format/events.js';
import type { Inputs, Mode } from '../../core/format/records.js';
import type { RunState } from '../../core/state/state.js';
import type { Hub } from '../../git/hub.js';
import type { Repository } from '../../git/repository.js';
import { ARCHIVE_DIR, planNameOf, runDir } from '../../store/places.js';
import { PilotError } from '../../support/errors.js';
import { shellWord } from '../../support/text.js';
import { tickInPlace, ticksInPlace } from '../steps/ticks.js';
import type { LiveInputs } from './inputs.js';

export interface Beginning {
  repository: Repository;
  hub: Hub;
  live: LiveInputs;
  project: string;
  planPath: string;
  script: string | null;
  restart: boolean;
  mode: Mode;
}

/** Names the run and pins its base in the hub. */
export async function firstEvent(beginning: Beginning): Promise<RunStarted> {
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
export async function archive(root: string, planPath: string, state: RunState): Promise<void> {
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
