import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Repository } from '../../git/repository.js';
import type { RunRequest } from '../../run/open/request.js';
import { readJournal } from '../../store/journal.js';
import { runsIn } from '../../store/places.js';
import { PilotError } from '../../support/errors.js';
import { findRun } from '../find-run.js';
import { thisRepository } from '../locate.js';
import { inRepository } from '../paths.js';
import { detach, takeParent } from '../run/detach.js';
import { runQueue } from '../run/queue.js';
import { parseTime } from '../run/times.js';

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
  const requestFor = (planPath: string): RunRequest => ({
    planPath,
    configPath: options.config === undefined ? null : inRepository(root, options.config),
    script: options.script === undefined ? null : resolve(options.script),
    approve: options.approve ?? false,
    allow: options.allow ?? [],
    stop: options.stop ?? null,
    restart: options.restart ?? false,
    note: options.note?.trim() ? options.note : null,
    mode: { jobs: options.jobs ?? 1, keepGoing: options.keepGoing ?? false, waits: options.wait, ahead: options.ahead },
    deadline,
  });
  return runQueue(repository, (plans.length > 0 ? plans : [await latestPlan(repository)]).map(requestFor), {
    startsAt,
    isStacked: options.stack ?? false,
    letGo: () => parent?.letGo(),
    afterRun: async (planPath, code) =>
      options.publish && extras ? extras.publishAfter(await thisRepository(), planPath, code) : code,
  });
}

function refuseMisfits(plans: readonly string[], options: RunOptions): void {
  if (options.stack && plans.length < 2)
    throw new PilotError('--stack needs several plans.', 'Name them from the bottom up: pilot run a.md b.md --stack');
  const forOne = (['note', 'allow', 'stop', 'goal', 'issue'] as const).find((flag) => options[flag] !== undefined);
  if (plans.length < 2 || forOne === undefined) return;
  const cure =
    forOne === 'goal' || forOne === 'issue'
      ? 'Draft that plan with `pilot plan` first.'
      : 'Reply with `pilot answer` first.';
  throw new PilotError(`--${forOne} is for one plan, and you have named ${plans.length}.`, cure);
}

/** A journal that is damaged further down still names its plan, and the flags may be the way on. */
async function latestPlan(repository: Repository): Promise<string> {
  const [run] = runsIn(repository);
  return ((run && readJournal(run)?.state) ?? (await findRun(repository, undefined)).state).planPath;
}
