import { resolve } from 'node:path';
import type { Observer } from '../engine/context.js';
import { type RunRequest, runPlan } from '../engine/run-plan.js';
import { Repository } from '../hub/repository.js';
import { openStops } from '../state/queries.js';
import { findRun, inRepository } from './locate.js';
import { thisMachine } from './machine.js';
import { describeEnd } from './views/outcome.js';
import { Progress } from './views/progress.js';

export interface RunOptions {
  approve?: boolean;
  restart?: boolean;
  note?: string;
  allow?: string[];
  config?: string;
  script?: string;
}

export async function run(plan: string | undefined, options: RunOptions): Promise<number> {
  const repository = await Repository.around(process.cwd());
  const { root } = repository;
  return runAndTell(repository, {
    planPath: plan === undefined ? findRun(root, plan).state.planPath : inRepository(root, plan),
    configPath: options.config === undefined ? null : inRepository(root, options.config),
    script: options.script === undefined ? null : resolve(options.script),
    approve: options.approve ?? false,
    allow: options.allow ?? [],
    restart: options.restart ?? false,
    note: options.note?.trim() || null,
  });
}

/** Runs with progress on the terminal, prints how it ended, and returns the exit code. */
export async function runAndTell(repository: Repository, request: RunRequest): Promise<number> {
  const state = await withProgress((progress) => runPlan(request, thisMachine(repository, progress)));
  process.stdout.write(`\n${describeEnd(state, repository.root)}\n`);
  return openStops(state).length > 0 ? 2 : 0;
}

export async function withProgress<T>(work: (progress: Observer) => Promise<T>): Promise<T> {
  const progress = new Progress(process.stdout, process.stderr);
  try {
    return await work(progress);
  } finally {
    progress.close();
  }
}
