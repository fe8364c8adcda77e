import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { JOURNAL, readState } from '../state/journal.js';
import { planNameOf, RUNS_DIR, runDir } from '../state/places.js';
import type { RunState } from '../state/state.js';
import { PilotError } from '../support/errors.js';
import { shellWord } from '../support/text.js';

/** A path as the person typed it, made relative to the repository, whose own path git gives without links. */
export function inRepository(root: string, typed: string): string {
  const path = resolve(typed);
  const folder = existsSync(dirname(path)) ? realpathSync(dirname(path)) : dirname(path);
  return relative(root, join(folder, basename(path)));
}

/** A path of the repository as the person would type it from where they are. */
export function fromHere(root: string, path: string): string {
  const near = relative(process.cwd(), join(root, path));
  return relative(root, process.cwd()).startsWith('..') ? join(root, path) : near.replace(/^-/, './-');
}

export interface FoundRun {
  dir: string;
  state: RunState;
}

/** The run of the named plan, or else the one that moved last. */
export function findRun(root: string, plan: string | undefined): FoundRun {
  const planPath = plan === undefined ? undefined : inRepository(root, plan);
  const dir = planPath === undefined ? latestRunDir(root) : join(root, runDir(planNameOf(planPath)));
  const state = dir === undefined ? null : readState(dir);
  const isOther =
    state !== null && (planPath ?? state.planPath) !== state.planPath && existsSync(join(root, state.planPath));
  if (dir !== undefined && state !== null && !isOther) return { dir, state };
  throw plan === undefined
    ? new PilotError('No plan has been run in this repository yet.', 'Name one: `pilot run plan.md`.')
    : new PilotError(`${plan} has not been run yet.`, `Start it with \`pilot run ${shellWord(plan)}\`.`);
}

export function latestRun(root: string): FoundRun | null {
  const dir = latestRunDir(root);
  const state = dir === undefined ? null : readState(dir);
  return dir === undefined || state === null ? null : { dir, state };
}

function latestRunDir(root: string): string | undefined {
  const runs = join(root, RUNS_DIR);
  const dirs = existsSync(runs) ? readdirSync(runs).map((name) => join(runs, name)) : [];
  const changedAt = (dir: string): number => statSync(join(dir, JOURNAL)).mtimeMs;
  return dirs.filter((dir) => existsSync(join(dir, JOURNAL))).sort((a, b) => changedAt(b) - changedAt(a))[0];
}
