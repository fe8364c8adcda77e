import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/config.js';
import { CONFIG_FILE, readConfig } from '../config/read.js';
import type { RunState } from '../core/state/state.js';
import { Repository } from '../git/repository.js';
import { readState } from '../store/journal.js';
import { PilotError } from '../support/errors.js';
import { shellWord } from '../support/text.js';
import { inRepository, runDirOf } from './paths.js';

export interface FoundRun {
  dir: string;
  state: RunState;
}

export function thisRepository(): Promise<Repository> {
  return Repository.around(process.cwd(), process.env);
}

/** The config that `--config` names, or else the usual one. */
export async function thisConfig(typed: string | undefined): Promise<{ root: string; config: Config }> {
  const { root } = await thisRepository();
  return { root, config: (await readConfig(root, configFile(root, typed))).config };
}

/** For commands that can do without a config. Null when none is named and the usual file is not there. */
export async function configIfAny(
  root: string,
  typed: string | undefined,
  usual = CONFIG_FILE,
): Promise<Config | null> {
  if (typed !== undefined) return (await readConfig(root, inRepository(root, typed))).config;
  return existsSync(join(root, usual)) ? (await readConfig(root, usual)).config : null;
}

export function configFile(root: string, typed: string | undefined): string {
  return typed === undefined ? CONFIG_FILE : inRepository(root, typed);
}

/** The run of the named plan, or else the one that moved last. */
export function findRun(root: string, plan: string | undefined): FoundRun {
  const planPath = plan === undefined ? undefined : inRepository(root, plan);
  const dir = runDirOf(root, plan);
  const state = dir === undefined ? null : readState(dir);
  const isOther =
    state !== null && (planPath ?? state.planPath) !== state.planPath && existsSync(join(root, state.planPath));
  if (dir !== undefined && state !== null && !isOther) return { dir, state };
  throw plan === undefined
    ? new PilotError('No plan has been run in this repository yet.', 'Name one: `pilot run plan.md`.')
    : new PilotError(`${plan} has not been run yet.`, `Start it with \`pilot run ${shellWord(plan)}\`.`);
}

export function latestRun(root: string): FoundRun | null {
  const dir = runDirOf(root, undefined);
  const state = dir === undefined ? null : readState(dir);
  return dir === undefined || state === null ? null : { dir, state };
}
