import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/config.js';
import { CONFIG_FILE } from '../config/file.js';
import type { Repository } from '../git/repository.js';
import { inRepository } from './paths.js';

// The git client and the config's parser are slow to load, and `check` may need neither.

export async function thisRepository(): Promise<Repository> {
  return (await import('../git/repository.js')).Repository.around(process.cwd(), process.env);
}

/** The config that `--config` names, or else the usual one. */
export async function thisConfig(typed: string | undefined): Promise<{ root: string; config: Config }> {
  const { root } = await thisRepository();
  return { root, config: await configAt(root, configFile(root, typed)) };
}

/** For commands that can do without a config. Null when none is named and the usual file is not there. */
export async function configIfAny(
  root: string,
  typed: string | undefined,
  usual = CONFIG_FILE,
): Promise<Config | null> {
  if (typed !== undefined) return configAt(root, inRepository(root, typed));
  return existsSync(join(root, usual)) ? configAt(root, usual) : null;
}

export function configFile(root: string, typed: string | undefined): string {
  return typed === undefined ? CONFIG_FILE : inRepository(root, typed);
}

async function configAt(root: string, file: string): Promise<Config> {
  return (await (await import('../config/read.js')).readConfig(root, file)).config;
}
