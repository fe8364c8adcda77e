import { join, relative, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { needsPerson } from '../../core/state/queries.js';
import type { Repository } from '../../git/repository.js';
import { RepositoryMoved } from '../../run/holding.js';
import type { RunRequest } from '../../run/open/request.js';
import { runPlan } from '../../run/run-plan.js';
import { readJournal } from '../../store/journal.js';
import { runsIn } from '../../store/places.js';
import { swallow } from '../../support/debug.js';
import { oneLine } from '../../support/text.js';
import { parseDeadline } from '../deadline.js';
import { keepAwake } from '../keep-awake.js';
import { findRun, thisRepository } from '../locate.js';
import { thisMachine } from '../machine.js';
import { Notifier } from '../notifier.js';
import { inRepository } from '../paths.js';
import { describeEnd } from '../views/outcome.js';
import { Progress } from '../views/progress.js';

export interface RunOptions {
  approve?: boolean;
  restart?: boolean;
  note?: string;
  allow?: string[];
  stop?: string;
  config?: string;
  script?: string;
  until?: string;
  jobs?: number;
  keepGoing?: boolean;
  publish?: boolean;
  issue?: string;
  goal?: string;
}

export async function run(typed: string | undefined, options: RunOptions): Promise<number> {
  // On a large machine V8 lets the heap grow fourfold between collections, which takes a long plan past 250 MB.
  setFlagsFromString('--heap-growing-percent=30');
  const repository = await thisRepository();
  const { root } = repository;
  const deadline = options.until === undefined ? null : parseDeadline(options.until, Date.now());
  const drafts = options.issue !== undefined || options.goal !== undefined;
  // Most runs have no use for the forges' code.
  const extras = drafts || options.publish ? await import('../run-extras.js') : null;
  if (options.publish) await extras?.checkForge(repository, typed, options.config);
  const plan = drafts ? await extras?.draftToRun(repository, { ...options, out: typed }) : typed;
  if (plan === null) return 2;
  const planPath = plan === undefined ? await latestPlan(repository) : inRepository(root, plan);
  const code = await runAndTell(repository, {
    planPath,
    configPath: options.config === undefined ? null : inRepository(root, options.config),
    script: options.script === undefined ? null : resolve(options.script),
    approve: options.approve ?? false,
    allow: options.allow ?? [],
    stop: options.stop ?? null,
    restart: options.restart ?? false,
    note: options.note?.trim() || null,
    mode: { jobs: options.jobs ?? 1, keepGoing: options.keepGoing ?? false },
    deadline,
  });
  return options.publish && extras ? extras.publishAfter(await thisRepository(), planPath, code) : code;
}

/** A journal that is damaged further down still names its plan, and the flags may be the way on. */
async function latestPlan(repository: Repository): Promise<string> {
  const [run] = runsIn(repository);
  return ((run && readJournal(run)?.state) ?? (await findRun(repository, undefined)).state).planPath;
}

/** Runs with progress on the terminal, prints how it ended, and returns the exit code. */
export async function runAndTell(repository: Repository, request: RunRequest): Promise<number> {
  const notifier: Notifier = new Notifier(repository.root, (message) => progress.warn(message));
  const progress = new Progress(process.stdout, (entry, state) => notifier.recorded(entry, state));
  const machine = thisMachine(repository, progress);
  const letSleep = keepAwake();
  try {
    const state = await runPlan(request, machine).finally(() => progress.close());
    process.stdout.write(`\n${await describeEnd(state, repository)}\n`);
    notifier.ended(state);
    return needsPerson(state).length > 0 || state.pause !== null ? 2 : 0;
  } catch (error) {
    const moved =
      error instanceof RepositoryMoved && error.wasAtWork && !machine.signal.aborted && (await followMove(repository));
    if (moved) return await runAndTell(moved, afterMove(request, repository, moved));
    // Whoever pressed Ctrl-C knows already.
    if (!machine.signal.aborted) notifier.failed(error);
    throw error;
  } finally {
    await notifier.sent();
    letSleep();
  }
}

/** A process's own folder follows a move within one disk. Null when the repository has gone further than that. */
async function followMove({ root }: Repository): Promise<Repository | null> {
  try {
    // Node remembers the folder's path until it is told to change.
    process.chdir('.');
    const moved = await thisRepository();
    if (moved.root === root || runsIn(moved).length === 0) return null;
    process.stdout.write(`The repository has moved to ${oneLine(moved.root)}. The run goes on there.\n`);
    return moved;
  } catch (error) {
    return swallow(error) ?? null;
  }
}

function afterMove(request: RunRequest, from: Repository, to: Repository): RunRequest {
  const script = request.script?.startsWith(`${from.root}/`)
    ? join(to.root, relative(from.root, request.script))
    : request.script;
  return { ...request, script, restart: false, isFollowingMove: true };
}
