import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Repository } from '../../git/repository.js';
import type { RunRequest } from '../../run/open/request.js';
import { readJournal } from '../../store/journal.js';
import { foldersOf, journalsOf, planNameOf, runsIn } from '../../store/places.js';
import { type SavedQueue, savedQueue } from '../../store/saved-queue.js';
import { PilotError } from '../../support/errors.js';
import { zonedTime } from '../../support/text.js';
import { findRun } from '../find-run.js';
import { thisRepository } from '../locate.js';
import { inRepository } from '../paths.js';
import { detach, takeParent } from '../run/detach.js';
import { runQueue } from '../run/queue.js';
import { parseTime } from '../run/times.js';
import { queueCommand } from '../views/queue.js';

export interface RunOptions {
  approve?: boolean;
  restart?: boolean;
  note?: string;
  allow?: string[];
  stop?: string;
  config?: string;
  script?: string;
  until?: string;
  at?: string;
  jobs?: number;
  keepGoing?: boolean;
  ahead?: boolean;
  wait?: boolean;
  detach?: boolean;
  stack?: boolean;
  publish?: boolean;
  issue?: string;
  goal?: string;
}

const FOR_ONE_PLAN = ['note', 'allow', 'stop', 'goal', 'issue'] as const;

export async function run(typed: string[], options: RunOptions): Promise<number> {
  const parent = takeParent();
  // On a large machine V8 lets the heap grow fourfold between collections, which takes a long plan past 250 MB.
  setFlagsFromString('--heap-growing-percent=30');
  refuseMisfits(typed, options);
  const repository = await thisRepository();
  const { root } = repository;
  const startsAt = options.at === undefined ? null : parseTime(options.at, Date.now(), '--at');
  const deadline = options.until === undefined ? null : parseTime(options.until, startsAt ?? Date.now());
  if (options.detach && parent === null) return detach(root);

  const drafts = options.issue !== undefined || options.goal !== undefined;
  // Most runs have no use for the forges' code.
  const extras = drafts || options.publish ? await import('../run/extras.js') : null;
  if (options.publish) await extras?.checkForge(repository, typed[0], options.config);
  const drafted = drafts ? await extras?.draftToRun(repository, { ...options, out: typed[0] }) : undefined;
  if (drafted === null) return 2;
  const plans = (drafted === undefined ? typed : [drafted]).map((plan) => inRepository(root, plan));
  const twice = plans.find((plan, index) => plans.indexOf(plan) < index);
  if (twice !== undefined) throw new PilotError(`${twice} is named twice.`, 'Name each plan once.');
  const latest = plans.length > 0 ? undefined : await latestPlan(repository);
  const saved = savedQueue(repository);
  const isBare = !options.approve && !options.restart && FOR_ONE_PLAN.every((flag) => options[flag] === undefined);
  const resumed = isBare && latest !== undefined && saved?.plans.includes(latest) ? saved : undefined;
  if (saved !== undefined) refuseToUnstack(plans, saved, options, repository);
  if (deadline !== null) process.stdout.write(`No step starts after ${zonedTime(deadline)}.\n`);
  const requestFor = (planPath: string): RunRequest => ({
    planPath,
    configPath: options.config === undefined ? (resumed?.configPath ?? null) : inRepository(root, options.config),
    script: options.script === undefined ? (resumed?.script ?? null) : resolve(options.script),
    approve: options.approve ?? false,
    allow: options.allow ?? [],
    stop: options.stop ?? null,
    restart: options.restart ?? false,
    note: options.note?.trim() ? options.note : null,
    mode: { jobs: options.jobs ?? 1, keepGoing: options.keepGoing ?? false, waits: options.wait, ahead: options.ahead },
    deadline,
  });
  return runQueue(repository, (resumed?.plans ?? (latest === undefined ? plans : [latest])).map(requestFor), {
    startsAt,
    isStacked: options.stack ?? resumed?.isStacked ?? false,
    letGo: () => parent?.letGo(),
    afterRun: async (planPath, code) =>
      options.publish && extras ? extras.publishAfter(await thisRepository(), planPath, code) : code,
  });
}

function refuseMisfits(plans: readonly string[], options: RunOptions): void {
  if (options.stack && plans.length < 2)
    throw new PilotError('--stack needs several plans.', 'Name them from the bottom up: pilot run a.md b.md --stack');
  const forOne = FOR_ONE_PLAN.find((flag) => options[flag] !== undefined);
  if (plans.length < 2 || forOne === undefined) return;
  const cure =
    forOne === 'goal' || forOne === 'issue'
      ? 'Draft that plan with `pilot plan` first.'
      : 'Reply with `pilot answer` first.';
  throw new PilotError(`--${forOne} is for one plan, and you have named ${plans.length}.`, cure);
}

/** Run by itself, the plan would spend a night on the base, without the work that it was to build on. */
function refuseToUnstack(
  plans: readonly string[],
  saved: SavedQueue,
  options: RunOptions,
  repository: Repository,
): void {
  const [plan = ''] = plans;
  const below = saved.isStacked ? saved.plans[saved.plans.indexOf(plan) - 1] : undefined;
  if (below === undefined || options.restart || journalsOf(foldersOf(repository, planNameOf(plan))).length > 0) return;
  throw new PilotError(
    `${plan} was queued to start on ${below}.`,
    `Go on with that queue: ${queueCommand(saved, repository.root)}\nOr add -restart to start it on your base branch.`,
  );
}

/** A journal that is damaged further down still names its plan, and the flags may be the way on. */
async function latestPlan(repository: Repository): Promise<string> {
  const [run] = runsIn(repository);
  return ((run && readJournal(run)?.state) ?? (await findRun(repository, undefined)).state).planPath;
}
