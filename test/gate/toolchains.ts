import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { ci } from '../engines/support/engines.js';
import { NETWORK_ENV } from '../support/test-machine.js';

const TOOLCHAINS = process.env.PILOT_TOOLCHAINS_DIR || '/var/tmp/toolchains';
const RUNNERS = join(TOOLCHAINS, 'runners');

/** Lets a sandbox on the host, which has a home of its own, use this machine's compilers and one set of caches. */
export const TOOLCHAIN_ENV = {
  ...NETWORK_ENV,
  PATH: [process.env.PATH, join(TOOLCHAINS, 'managers/bin')].join(delimiter),
  RUSTUP_HOME: process.env.RUSTUP_HOME || join(homedir(), '.rustup'),
  PYENV_ROOT: process.env.PYENV_ROOT || join(homedir(), '.pyenv'),
  GOCACHE: join(RUNNERS, 'go'),
  GRADLE_USER_HOME: join(RUNNERS, 'gradle'),
  MAVEN_OPTS: `-Dmaven.repo.local=${join(RUNNERS, 'maven')} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC`,
  RUNNERS,
};

/** Puts Jest and Vitest in `$RUNNERS/node_modules`. */
export async function installNodeRunners() {
  mkdirSync(RUNNERS, { recursive: true });
  const flags = ['--silent', '--ignore-scripts', '--prefer-offline', '--prefix', RUNNERS];
  await execa('npm', ['install', ...flags, 'jest@29.7.0', 'vitest@3.2.4', '@vitest/coverage-v8@3.2.4']);
}

export const installGradle = () => ci('managers', [join(TOOLCHAINS, 'managers')]);
