import { stat } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import type { PlanTask } from '../core/format/tasks.js';
import { orElse } from '../support/debug.js';
import { GitFailed, git, gitSucceeds, hasBranch, head, topLevelOf } from './git.js';
import { DOCUMENTS_DIR, type Project } from './project.js';
import { type FlowState, findRecord, type TaskRecord } from './state.js';

const FOLDERS = new Map([
  ['', '.'],
  ['Go', 'go'],
  ['Rails', 'rails'],
]);
const FIRST_BASES = ['develop', 'main'];
const PATHS_SHOWN = 20;

type Preparation = { record: TaskRecord } | { obstacles: string[] };

/** Where an agent works on the task. Null when it is a person's. */
export function folderOf({ platform, forPerson }: PlanTask, { root }: Project): string | null {
  const folder = platform.startsWith('/') ? platform : FOLDERS.get(platform);
  return forPerson || folder === undefined ? null : resolve(root, folder);
}

/** Checks the task's branch out, or says what a person must clear away first. Safe to repeat. */
export async function prepareBranch(id: string, dir: string, state: FlowState, project: Project): Promise<Preparation> {
  if (!(await stat(dir).catch(orElse(null)))?.isDirectory()) {
    return { obstacles: [`The folder ${dir} does not exist. Make it, or correct the task's prefix.`] };
  }
  const repo = await topLevelOf(dir);
  if (repo === null) return { obstacles: [`${dir} is in no git repository. Clone or create one there.`] };
  if (
    (await gitSucceeds(dir, 'check-ignore', '--quiet', '--', '.')) &&
    (await git(dir, 'rev-parse', '--show-prefix')) !== ''
  ) {
    return {
      obstacles: [`${repo} ignores ${dir}, so work there could not be committed. Clone its own repository there.`],
    };
  }
  const branch = `${project.name}-${id}`;
  const base = await baseFor(id, repo, state);
  const obstacles = [...(await baseObstacles(repo, base, branch, project)), ...(await uncommitted(repo, project))];
  if (base === null || obstacles.length > 0) return { obstacles };
  try {
    const target = (await hasBranch(repo, branch)) ? [branch] : ['--no-track', '--create', branch, head(base)];
    await git(repo, 'switch', '--quiet', ...target);
  } catch (error) {
    if (error instanceof GitFailed) return { obstacles: [error.message] };
    throw error;
  }
  const isHome = repo === (await topLevelOf(project.root));
  const { deferred = [], verification = [] } = findRecord(state, id) ?? {};
  const review_prefix = isHome ? branch : `${basename(repo)}-${branch}`;
  return {
    record: { id, repo, dir, branch, base, prepared: true, review_prefix, reviews: [], deferred, verification },
  };
}

/** Why the checkout is not the task's branch with everything committed. */
export async function checkoutProblems({ repo, branch }: TaskRecord, project: Project): Promise<string[]> {
  const current = await git(repo, 'branch', '--show-current');
  const elsewhere = `${repo} is on ${current || 'a detached HEAD'}. Switch to ${branch}, and commit there.`;
  return [...(current === branch ? [] : [elsewhere]), ...(await uncommitted(repo, project))];
}

export async function commitProblems({ repo, branch, base }: TaskRecord): Promise<string[]> {
  for (const name of [branch, base]) {
    if (!(await hasBranch(repo, name))) return [`${repo} no longer has the branch ${name}. Restore it.`];
  }
  const count = await git(repo, 'rev-list', '--count', `${head(base)}..${head(branch)}`);
  return count === '0' ? [`${branch} has no commit beyond ${base}. Commit the work.`] : [];
}

/** A task that is taken up again keeps its base: the branches after it already build on it. */
async function baseFor(id: string, repo: string, state: FlowState): Promise<string | null> {
  const own = findRecord(state, id);
  if (own?.repo === repo) return own.base;
  const previous = state.tasks.findLast((task) => task.prepared && task.repo === repo);
  if (previous !== undefined) return previous.branch;
  for (const name of FIRST_BASES) if (await hasBranch(repo, name)) return name;
  return null;
}

async function baseObstacles(repo: string, base: string | null, branch: string, project: Project): Promise<string[]> {
  if (base === null) return [`${repo} has no local branch develop or main. Create one where the work should start.`];
  if (!(await hasBranch(repo, base))) {
    return [
      `${repo} no longer has ${base}, which this task builds on. If it was merged, run \`git branch ${base} main\`.`,
    ];
  }
  const start = (await hasBranch(repo, branch)) ? branch : base;
  const plan = relative(repo, join(project.root, project.planPath));
  const holdsPlan = (ref: string): Promise<boolean> => gitSucceeds(repo, 'cat-file', '-e', `${ref}:${plan}`);
  const losesPlan = (await holdsPlan('HEAD')) && !(await holdsPlan(head(start)));
  return losesPlan ? [`Switching to ${start} would remove ${plan}. Commit the plan to ${start} first.`] : [];
}

/** The documents and the plan change all the time, and are no part of a task's work. */
async function uncommitted(repo: string, { root, planPath }: Project): Promise<string[]> {
  const own = [join(repo, DOCUMENTS_DIR), join(root, DOCUMENTS_DIR), join(root, planPath)];
  const listing = await git(repo, 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=all');
  const paths = listing
    .split('\0')
    .flatMap((entry) => (entry === '' ? [] : entry.slice(3)))
    .filter((path) => !own.some((place) => `${join(repo, path)}/`.startsWith(`${place}/`)));
  const more = paths.length > PATHS_SHOWN ? ` and ${paths.length - PATHS_SHOWN} more` : '';
  const list = paths.slice(0, PATHS_SHOWN).join(', ') + more;
  return paths.length === 0 ? [] : [`${repo} has uncommitted changes: ${list}. Commit or remove them.`];
}
