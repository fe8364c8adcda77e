import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/config.js';
import { CONFIG_FILE, readConfig } from '../config/read.js';
import { Repository } from '../git/repository.js';
import { readState } from '../store/journal.js';
import type { Checkout } from '../store/places.js';
import { runsIn } from '../store/places.js';
import type { FoundRun } from '../store/runs.js';
import { findRunOf } from '../store/runs.js';
import { PilotError } from '../support/errors.js';
import { shellWord } from '../support/text.js';
import { inRepository } from './paths.js';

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
export async function findRun(checkout: Checkout, plan: string | undefined): Promise<FoundRun> {
  const found = plan === undefined ? latestRun(checkout) : await findRunOf(checkout, inRepository(checkout.root, plan));
  if (found !== null) return found;
  throw plan === undefined
    ? new PilotError('No plan has been run in this repository yet.', 'Name one: `pilot run plan.md`.')
    : new PilotError(`${plan} has not been run yet.`, `Start it with \`pilot run ${shellWord(plan)}\`.`);
}

export function latestRun(checkout: Checkout): FoundRun | null {
  const [run] = runsIn(checkout);
  const state = run && readState(run);
  return run && state ? { run, state } : null;
}
